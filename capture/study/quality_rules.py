"""When a trial is flagged as doubtful."""

from pydantic import Field

from .annotations import Annotation

POOR_CALIBRATION_DEG = 2.0


class QualityRules(Annotation):
    id: str = Field("quality rules", json_schema_extra={"type": None})  # a study has one set
    most_lost_percent: float = Field(
        5.0,
        ge=0,
        le=100,
        title="Lost tracking",
        description="Flag a trial that lacks more of its time than this, in percent.",
    )
    longest_gap_s: float = Field(
        0.5,
        ge=0,
        le=600,
        title="Gap",
        description="Flag a trial with a longer gap in tracking, or with the headset off for "
        "longer, in seconds.",
    )
    most_start_error_deg: float = Field(
        20.0,
        ge=0,
        le=180,
        title="Off-dot start",
        description="Flag a trial that starts further from the dot, in degrees.",
    )
    longest_frozen_s: float = Field(
        2.0,
        ge=0,
        le=600,
        title="Frozen pose",
        description="Flag a trial whose pose is exactly the same for longer, in seconds. "
        "Recordings in whole degrees get five times as long.",
    )
    most_calibration_error_deg: float = Field(
        POOR_CALIBRATION_DEG,
        ge=0,
        le=90,
        title="Poor calibration",
        description="Flag a trial on a screen whose calibration was further off, in degrees.",
    )
    least_coverage_deg: float = Field(
        30.0,
        ge=0,
        le=360,
        title="Low coverage",
        description="Flag a trial whose head turns through less longitude, in degrees.",
    )
    most_dropped_per_s: float = Field(
        3.0,
        ge=0,
        le=1000,
        title="Dropped frames",
        description="Flag a trial with more frames than this dropped or late, in each second.",
    )
    flag_second_tries: bool = Field(
        True,
        title="Flag second tries",
        description="Flag a trial whose stimulus was seen before, in one that was cut short.",
    )
