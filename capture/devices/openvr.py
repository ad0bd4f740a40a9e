"""A headset through OpenVR, SteamVR's own interface."""

import time
from contextlib import suppress
from typing import Any

import numpy as np
import openvr
from OpenGL import GL
from openvr import error_code

from ... import resources
from ..errors import SalScopeError
from ..render.graphics_cards import ask_for_fast_card, wrong_card_advice
from .base import Fault, Frame, View
from .drawing import DrawingDevice, Tangents, drain_gl_errors
from .poses import to_quaternion

HEADSET = openvr.k_unTrackedDeviceIndex_Hmd
ANY_DEVICE = openvr.k_ulInvalidInputValueHandle
SPACE = openvr.TrackingUniverseStanding
EYES = (openvr.Eye_Left, openvr.Eye_Right)

PASSING = {
    openvr.VREvent_TrackedDeviceDeactivated: Fault.UNPLUGGED,
    openvr.VREvent_ChaperoneUniverseHasChanged: Fault.ORIGIN_MOVED,
    openvr.VREvent_SeatedZeroPoseReset: Fault.ORIGIN_MOVED,
    openvr.VREvent_StandingZeroPoseReset: Fault.ORIGIN_MOVED,
}
BEGINS = {
    openvr.VREvent_DashboardActivated: Fault.DASHBOARD,
    openvr.VREvent_EnterStandbyMode: Fault.STANDBY,
    openvr.VREvent_Quit: Fault.RUNTIME_QUIT,
}
ENDS = {
    openvr.VREvent_DashboardDeactivated: Fault.DASHBOARD,
    openvr.VREvent_LeaveStandbyMode: Fault.STANDBY,
}
OF_ANY_DEVICE = (Fault.UNPLUGGED, Fault.STANDBY)  # a sleeping controller is no fault

# The binding's errors have no message, only a class name.
ADVICE = {
    "PathRegistryNotFound": "SteamVR is not installed. Install it from Steam and start it once.",
    "InstallationNotFound": "SteamVR is not installed. Install it from Steam and start it once.",
    "HmdNotFound": "SteamVR finds no headset. Check its cable, link box and power.",
    "InterfaceNotFound": "SteamVR is too old. Update it in Steam.",
}


class OpenVRDevice(DrawingDevice):
    def open(self) -> None:
        ask_for_fast_card()
        try:
            self._system = openvr.init(openvr.VRApplication_Scene)
            try:
                self._connect()
            finally:
                self._cleanup.callback(openvr.shutdown)  # while our textures still exist
        except error_code.OpenVRError as error:
            name = type(error).__name__
            advice = next((text for key, text in ADVICE.items() if key in name), "Restart SteamVR.")
            raise SalScopeError(f"Cannot use OpenVR ({name}). {advice}") from error
        self.poll()
        self.show(View("dot"))  # only a frame reveals the wrong graphics card

    def _connect(self) -> None:
        system = self._system
        self.open_context()
        self._compositor, self._input = openvr.VRCompositor(), openvr.VRInput()
        self._compositor.setTrackingSpace(SPACE)
        self._input.setActionManifestPath(str(resources.FOLDER.resolve() / "openvr/actions.json"))
        self._action_sets = (openvr.VRActiveActionSet_t * 1)()
        self._action_sets[0].ulActionSet = self._input.getActionSetHandle("/actions/study")
        self._press = self._input.getActionHandle("/actions/study/in/press")
        self._worn = self._input.getActionHandle("/actions/study/in/worn")

        self.model = system.getStringTrackedDeviceProperty(HEADSET, openvr.Prop_ModelNumber_String)
        rate_hz = system.getFloatTrackedDeviceProperty(HEADSET, openvr.Prop_DisplayFrequency_Float)
        self.period_s = 1 / (rate_hz or 90)
        self._to_light_s = 0.0  # from a vertical sync
        with suppress(error_code.TrackedPropertyError):
            self._to_light_s = system.getFloatTrackedDeviceProperty(
                HEADSET, openvr.Prop_SecondsFromVsyncToPhotons_Float
            )
        self._size_px = system.getRecommendedRenderTargetSize()
        self._targets = [
            openvr.Texture_t(
                self._new_texture(), openvr.TextureType_OpenGL, openvr.ColorSpace_Gamma
            )
            for _ in EYES
        ]
        # OpenVR calls the lower edge "top", so its order is left, right, bottom, top.
        raw = [system.getProjectionRaw(eye) for eye in EYES]
        self._tangents: list[Tangents] = [
            (left, low, right, high) for left, right, low, high in raw
        ]
        self._eye_rotations = [_rotation(system.getEyeToHeadTransform(eye)) for eye in EYES]
        self._predicted, self._measured = ((openvr.TrackedDevicePose_t * 1)() for _ in range(2))
        self._event = openvr.VREvent_t()
        self._rotation = np.eye(3)
        self._lasting: set[Fault] = set()
        self._passing: set[Fault] = set()

    def poll(self) -> Frame:
        try:
            self._compositor.waitGetPoses(self._predicted, None)
        except error_code.CompositorError as error:
            self._passing.add(_fault_of(error))
            time.sleep(self.period_s)
        drain_gl_errors()
        self._system.getDeviceToAbsoluteTrackingPose(SPACE, 0.0, self._measured)
        time_s, pose = time.perf_counter(), self._measured[0]
        # This frame is scanned out when its time is up, and the last one a period sooner.
        delay_s = self._compositor.getFrameTimeRemaining() - self.period_s + self._to_light_s
        pressed, is_worn = self._read_inputs()
        rows = [row[:] for row in pose.mDeviceToAbsoluteTracking.m]
        if not pose.bDeviceIsConnected:
            self._passing.add(Fault.UNPLUGGED)
        self._read_events()
        faults, self._passing = frozenset(self._lasting | self._passing), set()
        return Frame(
            time_s,
            to_quaternion(rows),
            (rows[0][3], rows[1][3], rows[2][3]),
            bool(pose.bPoseIsValid),
            pose.eTrackingResult,
            pressed=pressed,
            faults=faults,
            delay_s=max(delay_s, 0.0),
            is_worn=is_worn,
        )

    def show(self, view: View) -> None:
        if self._predicted[0].bPoseIsValid:
            self._rotation = _rotation(self._predicted[0].mDeviceToAbsoluteTracking)
        for eye in EYES:
            rotation, target = self._rotation @ self._eye_rotations[eye], self._targets[eye]
            self.draw(view, rotation, self._tangents[eye], self._size_px, target.handle, eye)
            try:
                self._compositor.submit(eye, target)
            except error_code.CompositorError_TextureIsOnWrongDevice as error:
                raise SalScopeError(wrong_card_advice(self.graphics_card)) from error
            except error_code.CompositorError as error:
                self._passing.add(_fault_of(error))
            drain_gl_errors()
        GL.glFlush()

    def _read_events(self) -> None:
        event = self._event
        while self._system.pollNextEvent(event):
            kind = event.eventType
            fault = PASSING.get(kind) or BEGINS.get(kind) or ENDS.get(kind)
            of_other = HEADSET < event.trackedDeviceIndex < openvr.k_unMaxTrackedDeviceCount
            if not fault or (fault in OF_ANY_DEVICE and of_other):
                continue
            if kind in ENDS:
                self._lasting.discard(fault)
            else:
                self._passing.add(fault)  # even if it ends within this frame
            if kind in BEGINS:
                self._lasting.add(fault)
            if fault is Fault.RUNTIME_QUIT:
                self._system.acknowledgeQuit_Exiting()  # buys time to close the trial

    def _read_inputs(self) -> tuple[bool, bool | None]:
        """Whether the trigger went down, and whether the headset is worn if it can tell."""
        pressed, is_worn = False, None
        with suppress(error_code.InputError):  # the operator's key still works
            self._input.updateActionState(self._action_sets)
            press = self._input.getDigitalActionData(self._press, ANY_DEVICE)
            pressed = bool(press.bState and press.bChanged)
            worn = self._input.getDigitalActionData(self._worn, ANY_DEVICE)
            is_worn = bool(worn.bState) if worn.bActive else None
        return pressed, is_worn

    def _new_texture(self) -> int:
        texture_id, target = int(GL.glGenTextures(1)), GL.GL_TEXTURE_2D
        GL.glBindTexture(target, texture_id)
        GL.glTexParameteri(target, GL.GL_TEXTURE_MIN_FILTER, GL.GL_LINEAR)
        GL.glTexParameteri(target, GL.GL_TEXTURE_MAX_LEVEL, 0)
        width, height = self._size_px
        GL.glTexImage2D(
            target, 0, GL.GL_RGBA8, width, height, 0, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE, None
        )
        return texture_id


def _rotation(matrix: Any) -> Any:
    """A copy of a 3×4 pose's rotation: a panorama is infinitely far away."""
    return np.frombuffer(bytes(matrix), np.float32).reshape(3, 4)[:, :3]


def _fault_of(error: Exception) -> Fault:
    lacks_focus = isinstance(error, error_code.CompositorError_DoNotHaveFocus)
    return Fault.DASHBOARD if lacks_focus else Fault.NOT_SHOWN
