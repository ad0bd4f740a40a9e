"""The OpenXR objects that a recording needs, made once."""

import ctypes
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import Any, NamedTuple

import xr
from OpenGL import GL

from ..errors import SalScopeError
from .choice import GAZE_NEEDS

STEREO = xr.ViewConfigurationType.PRIMARY_STEREO
GAZE_EXTENSION = "XR_EXT_eye_gaze_interaction"
PRESENCE_EXTENSION = "XR_EXT_user_presence"
CLOCK_EXTENSION = (
    "XR_KHR_win32_convert_performance_counter_time"
    if sys.platform == "win32"
    else "XR_KHR_convert_timespec_time"
)
TRIGGERS = {
    "htc/vive_controller": "trigger/click",
    "valve/index_controller": "trigger/click",
    "oculus/touch_controller": "trigger/value",
    "khr/simple_controller": "select/click",
}


class Eye(NamedTuple):
    swapchain: Any
    images: Any
    size_px: tuple[int, int]


class Connection:
    """`open_context` makes a GL context of at least a version current. `cleanup` undoes all."""

    def __init__(
        self,
        cleanup: ExitStack,
        open_context: Callable[[tuple[int, int]], object],
        *,
        eye_gaze: bool,
    ) -> None:
        offered = {e.extension_name.decode() for e in xr.enumerate_instance_extension_properties()}
        needed = ["XR_KHR_opengl_enable", CLOCK_EXTENSION]
        if missing := [name for name in needed if name not in offered]:
            raise SalScopeError(f"This OpenXR runtime lacks {missing[0]}. SteamVR has it.")
        self.instance = xr.create_instance(
            xr.InstanceCreateInfo(
                application_info=xr.ApplicationInfo("SalScope"),
                enabled_extension_names=[*needed, *offered & {GAZE_EXTENSION, PRESENCE_EXTENSION}],
            )
        )
        cleanup.callback(_destroy, xr.destroy_instance, self.instance)
        system = xr.get_system(self.instance)
        self.model, self.has_eye_tracker = _describe(self.instance, system)
        if eye_gaze and not self.has_eye_tracker:
            raise SalScopeError(
                f"The protocol asks for eye gaze, but {self.model} offers no eye tracker. "
                f"{GAZE_NEEDS} Or turn eye gaze off in the protocol."
            )
        requirements = xr.get_opengl_graphics_requirements_khr(self.instance, system)
        least = requirements.min_api_version_supported
        open_context((least.major, least.minor))
        binding = _graphics_binding()
        self.session = xr.create_session(
            self.instance, xr.SessionCreateInfo(system_id=system, next=binding)
        )
        cleanup.callback(_destroy, xr.destroy_session, self.session)  # while the context exists
        self.clock_offset_ns = _runtime_time_ns(self.instance) - time.perf_counter_ns()
        kinds = xr.ReferenceSpaceType
        has_stage = kinds.STAGE.value in list(xr.enumerate_reference_spaces(self.session))
        self.room_type = kinds.STAGE if has_stage else kinds.LOCAL
        self.room, self.head = (
            xr.create_reference_space(self.session, xr.ReferenceSpaceCreateInfo(kind))
            for kind in (self.room_type, kinds.VIEW)
        )
        self._make_actions(eye_gaze)
        self._make_layer(system)

    def _make_actions(self, eye_gaze: bool) -> None:
        actions = xr.create_action_set(self.instance, xr.ActionSetCreateInfo("study", "Study"))

        def action(name: str, kind: Any, inputs: dict[str, list[str]]) -> Any:
            made = xr.create_action(
                actions, xr.ActionCreateInfo(name, kind, localized_action_name=name.title())
            )
            for profile, paths in inputs.items():
                suggestion = xr.InteractionProfileSuggestedBinding(
                    xr.string_to_path(self.instance, f"/interaction_profiles/{profile}"),
                    suggested_bindings=[
                        xr.ActionSuggestedBinding(made, xr.string_to_path(self.instance, path))
                        for path in paths
                    ],
                )
                xr.suggest_interaction_profile_bindings(self.instance, suggestion)
            return made

        triggers = {
            profile: [f"/user/hand/{hand}/input/{trigger}" for hand in ("left", "right")]
            for profile, trigger in TRIGGERS.items()
        }
        self.press = xr.ActionStateGetInfo(action("press", xr.ActionType.BOOLEAN_INPUT, triggers))
        self.gaze = None
        if eye_gaze:
            eyes = {"ext/eye_gaze_interaction": ["/user/eyes_ext/input/gaze_ext/pose"]}
            gaze = xr.ActionSpaceCreateInfo(action("gaze", xr.ActionType.POSE_INPUT, eyes))
            self.gaze = xr.create_action_space(self.session, gaze)
        xr.attach_session_action_sets(
            self.session, xr.SessionActionSetsAttachInfo(action_sets=[actions])
        )
        self.all_actions = xr.ActionsSyncInfo(active_action_sets=[xr.ActiveActionSet(actions)])

    def _make_layer(self, system: Any) -> None:
        self.eyes = []
        self.layer_views = (xr.CompositionLayerProjectionView * 2)()
        views = xr.enumerate_view_configuration_views(self.instance, system, STEREO)
        for index, view in enumerate(views):
            size_px = (view.recommended_image_rect_width, view.recommended_image_rect_height)
            swapchain = xr.create_swapchain(
                self.session,
                xr.SwapchainCreateInfo(
                    usage_flags=xr.SwapchainUsageFlags.COLOR_ATTACHMENT_BIT
                    | xr.SwapchainUsageFlags.SAMPLED_BIT,
                    format=GL.GL_SRGB8_ALPHA8,
                    sample_count=1,
                    width=size_px[0],
                    height=size_px[1],
                    face_count=1,
                    array_size=1,
                    mip_count=1,
                ),
            )
            images = xr.enumerate_swapchain_images(swapchain, xr.SwapchainImageOpenGLKHR)
            self.eyes.append(Eye(swapchain, images, size_px))
            whole = xr.SwapchainSubImage(swapchain, xr.Rect2Di(extent=xr.Extent2Di(*size_px)))
            self.layer_views[index] = xr.CompositionLayerProjectionView(sub_image=whole)
        self.layer = xr.CompositionLayerProjection(space=self.room, views=self.layer_views)
        self.ending = xr.FrameEndInfo(layers=[ctypes.byref(self.layer)])
        self.forever = xr.SwapchainImageWaitInfo(xr.INFINITE_DURATION)

    def locate_gaze(self, time_ns: int) -> tuple[Any, int]:
        """Its location, and the time that this is really of: 0 if the runtime cannot say."""
        stamp = xr.EyeGazeSampleTimeEXT()
        location = xr.SpaceLocation(next=stamp)
        result = xr.raw_functions.xrLocateSpace(
            self.gaze, self.room, time_ns, ctypes.byref(location)
        )
        if (failure := xr.check_result(result)).is_exception():
            raise failure
        return location, stamp.time


def _destroy(destroy: Callable[[Any], None], handle: Any) -> None:
    """And with it everything that was made from it."""
    with suppress(xr.XrException):  # the runtime may be gone
        destroy(handle)


def _describe(instance: Any, system: Any) -> tuple[str, bool]:
    """The headset's name, and whether it has an eye tracker: the extension alone does not say."""
    gaze = xr.SystemEyeGazeInteractionPropertiesEXT()
    properties = xr.SystemProperties(next=gaze)
    xr.raw_functions.xrGetSystemProperties(instance, system, ctypes.byref(properties))
    return properties.system_name.decode(), bool(gaze.supports_eye_gaze_interaction)


def _graphics_binding() -> Any:
    if sys.platform == "win32":
        from OpenGL import WGL

        binding = xr.GraphicsBindingOpenGLWin32KHR()
        binding.h_dc, binding.h_glrc = WGL.wglGetCurrentDC(), WGL.wglGetCurrentContext()
        return binding
    from OpenGL import GLX

    return xr.GraphicsBindingOpenGLXlibKHR(
        x_display=GLX.glXGetCurrentDisplay(),
        glx_drawable=GLX.glXGetCurrentDrawable(),
        glx_context=GLX.glXGetCurrentContext(),
    )


def _runtime_time_ns(instance: Any) -> int:
    if sys.platform == "win32":
        counter = ctypes.c_longlong()
        ctypes.windll.kernel32.QueryPerformanceCounter(ctypes.byref(counter))
        return int(xr.convert_win32_performance_counter_to_time_khr(instance, counter).value)
    now = xr.timespec(*divmod(time.monotonic_ns(), 10**9))
    return int(xr.convert_timespec_time_to_time_khr(instance, now).value)
