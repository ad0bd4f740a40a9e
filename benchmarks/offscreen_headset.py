"""A headset that nobody wears: it draws both eyes at 90 Hz through EGL, without a display."""

import ctypes
import time
from contextlib import contextmanager

import numpy as np
from OpenGL import EGL, GL
from OpenGL.EGL.EXT.device_enumeration import eglQueryDevicesEXT
from OpenGL.EGL.EXT.platform_base import eglGetPlatformDisplayEXT
from OpenGL.EGL.EXT.platform_device import EGL_PLATFORM_DEVICE_EXT

from salscope.app.doctor import SOFTWARE_RENDERERS
from salscope.capture.devices import drawing
from salscope.capture.devices.base import Frame
from salscope.capture.devices.poses import quaternion_facing, to_matrix
from salscope.capture.render.textures import Texture

EYE_PX, SOFTWARE_EYE_PX = (2016, 2240), (96, 96)  # the first is a Valve Index's
TANGENTS = (-1.3, -1.4, 1.3, 1.4)
TURN_DEG_PER_S = 40


@contextmanager
def egl_context(_window, _version):
    """On the first device that gives one. Graphics cards come before software."""
    devices, count = (EGL.EGLDeviceEXT * 16)(), EGL.EGLint()
    eglQueryDevicesEXT(len(devices), devices, ctypes.byref(count))
    wanted = (EGL.EGLint * 7)(
        *(EGL.EGL_CONTEXT_MAJOR_VERSION, 3, EGL.EGL_CONTEXT_MINOR_VERSION, 3),
        *(EGL.EGL_CONTEXT_OPENGL_PROFILE_MASK, EGL.EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT),
        EGL.EGL_NONE,
    )
    for device in devices[: count.value]:
        try:
            display = eglGetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, device, None)
            EGL.eglInitialize(display, None, None)
            EGL.eglBindAPI(EGL.EGL_OPENGL_API)
            context = EGL.eglCreateContext(display, EGL.EGLConfig(), EGL.EGL_NO_CONTEXT, wanted)
            EGL.eglMakeCurrent(display, EGL.EGL_NO_SURFACE, EGL.EGL_NO_SURFACE, context)
        except EGL.EGLError:
            continue
        yield context
        return
    raise SystemExit("EGL offers no device with OpenGL 3.3.")


class OffscreenHeadset(drawing.DrawingDevice):
    """It presses by itself, and keeps turning while a picture shows."""

    period_s = 1 / 90

    def open(self):
        drawing.current_context = egl_context
        self.open_context()
        self.model = GL.glGetString(GL.GL_RENDERER).decode()
        is_software = any(name in self.model for name in SOFTWARE_RENDERERS)
        self.eye_px = SOFTWARE_EYE_PX if is_software else EYE_PX
        self.eyes = [Texture(np.zeros((*self.eye_px[::-1], 3), np.uint8)) for _ in range(2)]
        self.drawing_s, self._screen, self._lon_deg = [], "dot", 0.0

    def poll(self):
        time.sleep(self.period_s - time.perf_counter() % self.period_s)
        is_viewing = self._screen == "picture"
        self._lon_deg = self._lon_deg + TURN_DEG_PER_S * self.period_s if is_viewing else 0.0
        self._facing = quaternion_facing(self._lon_deg, 0)
        return Frame(time.perf_counter(), self._facing, pressed=self._screen == "facing")

    def show(self, view):
        began_s, self._screen, rotation = time.perf_counter(), view.screen, to_matrix(self._facing)
        for side, eye in enumerate(self.eyes):
            self.draw(view, rotation, TANGENTS, self.eye_px, eye.id, side)
        GL.glFinish()
        if view.screen == "picture":
            self.drawing_s.append(time.perf_counter() - began_s)

    def flat_pixels(self, picture):
        """The whole picture, as the shader colours it."""
        target = Texture(np.zeros((*picture.size_px[::-1], 3), np.uint8))
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self._framebuffer)
        GL.glFramebufferTexture(GL.GL_FRAMEBUFFER, GL.GL_COLOR_ATTACHMENT0, target.id, 0)
        GL.glViewport(0, 0, *picture.size_px)
        self._renderer.draw(None, drawing.PlaneTextures(picture))
        data = GL.glReadPixels(0, 0, *picture.size_px, GL.GL_RGB, GL.GL_UNSIGNED_BYTE)
        return np.frombuffer(data, np.uint8).reshape(*picture.size_px[::-1], 3)[::-1]
