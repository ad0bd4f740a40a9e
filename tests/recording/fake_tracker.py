"""Runs SalScope with what Monado lacks: an eye tracker, and a head that can be lost.

The eyes look 20° left of the head, and are measured ten times a second. Tracking is lost while
the head looks far down. Like SteamVR, it asks for OpenGL 4.3.
"""

import os

import xr

from salscope.app.cli.main import main
from salscope.capture.devices import openxr_setup
from salscope.capture.devices.poses import direction_deg, quaternion_facing

GAZE_PERIOD_NS = 100_000_000
Connection = openxr_setup.Connection
locate_gaze, locate_space = Connection.locate_gaze, xr.locate_space
get_requirements = xr.get_opengl_graphics_requirements_khr
heads = []


def locate_eyes(connection, time_ns):
    location, _ = locate_gaze(connection, time_ns)
    lon_deg, lat_deg = heads.pop()
    location.pose.orientation = xr.Quaternionf(*quaternion_facing(lon_deg - 20, lat_deg))
    location.location_flags = xr.SpaceLocationFlags(0b1111)
    return location, time_ns - time_ns % GAZE_PERIOD_NS


def locate_head(*arguments):
    location = locate_space(*arguments)
    heads[:] = [direction_deg(tuple(location.pose.orientation))]
    if heads[0][1] < -70:
        location.location_flags = xr.SpaceLocationFlags.ORIENTATION_VALID_BIT
    return location


def requirements(*arguments):
    found = get_requirements(*arguments)
    found.min_api_version_supported = xr.Version(int(os.environ.get("FAKE_LEAST_OPENGL", 4)), 3)
    return found


Connection.locate_gaze, xr.locate_space = locate_eyes, locate_head
xr.get_opengl_graphics_requirements_khr = requirements
openxr_setup._describe = lambda *_: ("Monado with fake eyes", True)
main()
