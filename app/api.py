"""The Python API: `from salscope.app import api`. The commands call these same functions."""

from ..capture.errors import SalScopeError
from ..capture.experiment.experiment import Block, Experiment
from ..capture.experiment.files import read_design
from ..capture.reporting import listening
from ..capture.session.display import prepare_stimuli
from ..capture.session.preview import design_faults, preview
from ..capture.session.recorder import record
from ..capture.session.rehearsal import rehearse
from ..capture.stimuli.clip import Clip
from ..capture.stimuli.finding import find_media
from ..capture.stimuli.panorama import Panorama
from ..capture.stimuli.photo import Photo
from ..capture.streams.settings import GazeStream
from ..capture.study.analysis import Analysis
from ..capture.study.annotations import Note, Tag, annotate, annotations
from ..capture.study.catalogue import add_images, new_study
from ..capture.study.dealing import deal_participants
from ..capture.study.design_files import save_design, use_design
from ..capture.study.exclusions import exclude, include, trials_of
from ..capture.study.factors import set_stimulus_fields, stimulus_fields
from ..capture.study.field_tables import edit_participants, edit_stimuli
from ..capture.study.fields import field_privacy, mark_field
from ..capture.study.imports import list_imports, undo_import
from ..capture.study.protocol import Protocol
from ..capture.study.quality_rules import QualityRules
from ..capture.study.records import Participant
from ..capture.study.regions import Region
from ..capture.study.removal import remove_stimuli, restore_stimuli
from ..capture.study.sessions import responses
from ..capture.study.store import Study
from ..capture.study.summary import summarise
from ..capture.study.withdrawal import withdraw
from ..capture.trace import Trace
from ..model.annotation.copying import copy_regions
from ..model.annotation.following import follow_region
from ..model.annotation.outlines import propose_outline
from ..model.attention.detection import Detector, eye_events, fixation_events
from ..model.attention.eye_events import EyeEvent
from ..model.attention.findings import find
from ..model.attention.groups import find_group
from ..model.attention.quality import check_quality, exclude_flagged
from ..model.attention.scenes import scenes_of
from ..model.attention.selection import Selection
from ..model.evaluation.evaluate import evaluate
from ..model.metrics import maps as metrics
from ..model.metrics.scanpaths import compare_scanpaths
from ..model.predictors.catalog import load_model
from ..model.predictors.own_model import OwnModel
from ..model.predictors.plus.backbone import backbone_is_here, fetch_backbone, install_backbone
from ..model.predictors.protocol import Prediction, Viewing
from ..model.sheets.fields import read_participants, read_stimulus_fields
from ..model.statistics.contrast import contrast
from ..model.training.runs import Run
from ..model.training.train import resume, train
from .checks import save_checks
from .demo.study import write_demo
from .doctor import check_setup
from .exchange.exporting import export_study
from .exchange.import_figure import draw_import
from .exchange.import_summary import ImportSummary
from .exchange.importing import import_dataset, inspect_import
from .exchange.map_folders import write_maps, write_predictions
from .exchange.mapping import Direction, Mapping
from .exchange.proposing import propose_mapping
from .reports.ablation import ablate
from .reports.figure_files import write_figures
from .reports.movie import write_replay
from .reports.region_table import region_table
from .reports.report import write_report
from .reports.score_tables import against_half
from .reports.tables import write_table
from .reports.tidy import tidy_table, write_tidy_table
from .self_test.running import check_directions, check_headset


def __getattr__(name: str) -> type:
    """`StudyDataset` is imported on first use, as it brings torch along."""
    if name != "StudyDataset":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from ..model.evaluation.dataset import StudyDataset

    return StudyDataset
