"""A headset through OpenXR, with eye gaze where it has a tracker."""

import os
import time
from contextlib import suppress
from functools import partial
from math import tan
from typing import Any

import xr
from OpenGL import GL

from ..errors import SalScopeError
from ..render.graphics_cards import ask_for_fast_card, wrong_card_advice
from .base import OUT_OF_RANGE, ROTATION_ONLY, TRACKED, Fault, Frame, View
from .drawing import DrawingDevice, drain_gl_errors
from .openxr_setup import STEREO, Connection
from .poses import Quaternion, to_matrix

State, Flags = xr.SessionState, xr.SpaceLocationFlags

ORIENTED = int(Flags.ORIENTATION_VALID_BIT | Flags.ORIENTATION_TRACKED_BIT)
FOCUS_WAIT_S = 5.0
STALE_GAZE_S = 0.5

STATE_FAULTS = {
    State.FOCUSED: set(),
    State.VISIBLE: {Fault.DASHBOARD},
    State.LOSS_PENDING: {Fault.UNPLUGGED, Fault.RUNTIME_QUIT},
    State.EXITING: {Fault.RUNTIME_QUIT},
}
GONE = (xr.InstanceLostError, xr.SessionLostError, xr.SessionLossPending)
ADVICE = {
    xr.RuntimeUnavailableError: "No OpenXR runtime answers. Start SteamVR or the headset's own "
    "software, and make it the OpenXR runtime in its settings.",
    xr.FormFactorUnavailableError: "The runtime finds no headset. Check its cable and power.",
}


class OpenXRDevice(DrawingDevice):
    def __init__(self, *, eye_gaze: bool = False) -> None:
        self.records_gaze = eye_gaze

    def open(self) -> None:
        os.environ.setdefault("XR_LOADER_DEBUG", "none")  # we explain its errors ourselves
        ask_for_fast_card()
        try:
            self._xr = Connection(
                self._cleanup, partial(self.open_context, None), eye_gaze=self.records_gaze
            )
        except xr.GraphicsDeviceInvalidError as error:
            raise SalScopeError(wrong_card_advice(self.graphics_card)) from error
        except xr.XrException as error:
            advice = ADVICE.get(type(error), "Start the VR runtime, or restart it.")
            raise SalScopeError(f"Cannot use OpenXR ({type(error).__name__}). {advice}") from error
        self._cleanup.callback(GL.glFinish)  # or a frame cut short is drawn into freed images
        drain_gl_errors()
        GL.glDisable(GL.GL_FRAMEBUFFER_SRGB)  # our pixels are sRGB already
        self.model, self.has_eye_tracker = self._xr.model, self._xr.has_eye_tracker
        self.period_s = 1 / 30  # until the first frame says
        self._state, self._running = State.IDLE, False
        self._begun: Any = None  # the state of the frame that `show` must end
        self._passing: set[Fault] = set()
        self._is_worn: bool | None = None
        self._gaze_stamp_ns = 0
        deadline_s = time.perf_counter() + FOCUS_WAIT_S
        while self._state != State.FOCUSED and time.perf_counter() < deadline_s:
            self.poll()  # a runtime hands over the display only once frames come
            self.show(View("pause"))

    def poll(self) -> Frame:
        frame = None
        try:
            self._read_events()
            if self._running:
                frame = self._begin_frame()
        except xr.XrException as error:
            self._note(error)
        if frame is None:
            drain_gl_errors()  # otherwise `show` does
            time.sleep(self.period_s)
            frame = Frame(time.perf_counter(), valid=False, tracking_result=OUT_OF_RANGE)
        faults = self._passing | STATE_FAULTS.get(self._state, {Fault.STANDBY})
        self._passing = set()
        return frame._replace(faults=frozenset(faults), is_worn=self._is_worn)

    def show(self, view: View) -> None:
        begun, self._begun = self._begun, None
        if begun is None:
            return
        try:
            is_drawn = bool(begun.should_render) and self._draw_layer(view, begun)
            if not is_drawn and self._state == State.FOCUSED:
                self._passing.add(Fault.TRACKING_LOST if begun.should_render else Fault.STANDBY)
            ending = self._xr.ending
            ending.display_time, ending.layer_count = begun.predicted_display_time, is_drawn
            xr.end_frame(self._xr.session, ending)
        except xr.XrException as error:
            self._note(error)
        drain_gl_errors()

    def _begin_frame(self) -> Frame:
        link = self._xr
        state = xr.wait_frame(link.session)
        with suppress(xr.FrameDiscarded):  # the last one could not be ended
            xr.begin_frame(link.session)
        self._begun = state
        if state.predicted_display_period:  # it doubles when a runtime halves our rate
            self.period_s = min(self.period_s, state.predicted_display_period / 1e9)
        pressed = False
        with suppress(xr.SessionNotFocused):
            xr.sync_actions(link.session, link.all_actions)
            press = xr.get_action_state_boolean(link.session, link.press)
            pressed = bool(press.current_state and press.changed_since_last_sync)
        now_ns = time.perf_counter_ns() + link.clock_offset_ns
        head = xr.locate_space(link.head, link.room, now_ns)
        gaze, gaze_ns = self._gaze_at(now_ns) if link.gaze else (None, now_ns)
        last_lit_ns = state.predicted_display_time - state.predicted_display_period
        flags, position = int(head.location_flags), head.pose.position
        result = TRACKED if flags & Flags.POSITION_TRACKED_BIT.value else ROTATION_ONLY
        return Frame(
            (now_ns - link.clock_offset_ns) / 1e9,
            _quaternion(head.pose),
            (position.x, position.y, position.z),
            bool(flags & Flags.ORIENTATION_VALID_BIT.value),
            result if _is_oriented(head) else OUT_OF_RANGE,
            gaze,
            pressed,
            delay_s=max(last_lit_ns - now_ns, 0) / 1e9,
            gaze_s=(gaze_ns - link.clock_offset_ns) / 1e9,
        )

    def _gaze_at(self, now_ns: int) -> tuple[Quaternion | None, int]:
        """With its own time, if it has a plausible one. A tracker that is stuck sees nothing."""
        location, stamp_ns = self._xr.locate_gaze(now_ns)
        is_repeated, self._gaze_stamp_ns = 0 != stamp_ns == self._gaze_stamp_ns, stamp_ns
        is_recent = abs(stamp_ns - now_ns) < STALE_GAZE_S * 1e9
        is_seen = _is_oriented(location) and (is_recent or not is_repeated)
        return _quaternion(location.pose) if is_seen else None, stamp_ns if is_recent else now_ns

    def _draw_layer(self, view: View, begun: Any) -> bool:
        link = self._xr
        wanted = xr.ViewLocateInfo(STEREO, begun.predicted_display_time, link.room)
        state, views = xr.locate_views(link.session, wanted)
        if not state.view_state_flags & xr.ViewStateFlags.ORIENTATION_VALID_BIT:
            return False
        for side, (eye, eye_view) in enumerate(zip(link.eyes, views, strict=True)):
            shown = link.layer_views[side]
            texture_id = eye.images[xr.acquire_swapchain_image(eye.swapchain)].image
            xr.wait_swapchain_image(eye.swapchain, link.forever)
            drain_gl_errors()
            fov = shown.fov = eye_view.fov
            shown.pose = eye_view.pose
            angles = (fov.angle_left, fov.angle_down, fov.angle_right, fov.angle_up)
            left, bottom, right, top = map(tan, angles)
            rotation = to_matrix(_quaternion(eye_view.pose))
            self.draw(view, rotation, (left, bottom, right, top), eye.size_px, texture_id, side)
            xr.release_swapchain_image(eye.swapchain)
        return True

    def _read_events(self) -> None:
        with suppress(xr.EventUnavailable):
            while True:
                event = xr.poll_event(self._xr.instance)
                match event.type:
                    case xr.StructureType.EVENT_DATA_SESSION_STATE_CHANGED:
                        self._enter(State(xr.EventDataSessionStateChanged.from_buffer(event).state))
                    case xr.StructureType.EVENT_DATA_INSTANCE_LOSS_PENDING:
                        self._enter(State.EXITING)
                    case xr.StructureType.EVENT_DATA_USER_PRESENCE_CHANGED_EXT:
                        presence = xr.EventDataUserPresenceChangedEXT.from_buffer(event)
                        self._is_worn = bool(presence.is_user_present)
                    case xr.StructureType.EVENT_DATA_REFERENCE_SPACE_CHANGE_PENDING:
                        change = xr.EventDataReferenceSpaceChangePending.from_buffer(event)
                        if change.reference_space_type == self._xr.room_type:
                            self._passing.add(Fault.ORIGIN_MOVED)

    def _enter(self, state: Any) -> None:
        self._state = state
        if state == State.READY:
            xr.begin_session(self._xr.session, xr.SessionBeginInfo(STEREO))
            self._running = True
        elif state in (State.STOPPING, State.LOSS_PENDING, State.EXITING):
            self._running = False
            if state == State.STOPPING:
                xr.end_session(self._xr.session)

    def _note(self, error: Exception) -> None:
        if isinstance(error, GONE):
            self._enter(State.EXITING)
        else:
            self._passing.add(Fault.NOT_SHOWN)


def _is_oriented(location: Any) -> bool:
    return int(location.location_flags) & ORIENTED == ORIENTED


def _quaternion(pose: Any) -> Quaternion:
    turn = pose.orientation
    return turn.x, turn.y, turn.z, turn.w
