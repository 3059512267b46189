"""Reads textures with Mesa's software OpenGL, through OSMesa (Debian's libosmesa6)."""

import ctypes

import numpy as np

RGBA, RGBA32F, FLOAT, UNSIGNED_BYTE, POINTS = 0x1908, 0x8814, 0x1406, 0x1401, 0
FRAMEBUFFER, RENDERBUFFER, COLOR_ATTACHMENT = 0x8D40, 0x8D41, 0x8CE0
VERTEX_SHADER, FRAGMENT_SHADER = 0x8B31, 0x8B30
MAG_FILTER, MIN_FILTER, BORDER_COLOR, CUBE_MAP_SEAMLESS = 0x2800, 0x2801, 0x1004, 0x884F
TARGETS = {"1D": 0x0DE0, "2D": 0x0DE1, "3D": 0x806F, "Cube": 0x8513}
FIRST_FACE = 0x8515
WRAP_AXES = (0x2802, 0x2803, 0x8072)
WRAPS = {"repeat": 0x2901, "mirror": 0x8370, "edge": 0x812F, "border": 0x812D, "gl-clamp": 0x2900}
FILTERS = {"nearest": 0x2600, "linear": 0x2601}
MIP_FILTERS = {"nearest": 0x2700, "linear": 0x2702}  # plus 1 for linear within a level
SIDE = 32

# Each sample is one point, on a pixel of its own.
VERTEX_SOURCE = f"""#version 140
in vec4 at, a, b;
flat out vec4 point, first, second;
void main() {{
    point = at, first = a, second = b;
    vec2 pixel = vec2(gl_VertexID % {SIDE}, gl_VertexID / {SIDE}) + 0.5;
    gl_Position = vec4(2.0 * pixel / {SIDE}.0 - 1.0, 0.0, 1.0);
}}"""
FRAGMENT_SOURCE = """#version 140
uniform sampler{kind} image;
flat in vec4 point, first, second;
out vec4 colour;
void main() {{ colour = {read}; }}"""


class OpenGL:
    """A compatibility context, which still has GL_CLAMP. `gl.Name(...)` calls glName."""

    def __init__(self):
        self.mesa = ctypes.CDLL("libOSMesa.so.8")
        self.mesa.OSMesaCreateContext.restype = ctypes.c_void_p
        self.mesa.OSMesaGetProcAddress.restype = ctypes.c_void_p
        self.context = ctypes.c_void_p(self.mesa.OSMesaCreateContext(RGBA, None))
        self.window = np.zeros((SIDE, SIDE, 4), np.uint8)
        assert self.mesa.OSMesaMakeCurrent(
            self.context, self.window.ctypes, UNSIGNED_BYTE, SIDE, SIDE
        )
        self.BindFramebuffer(FRAMEBUFFER, self.new(self.GenFramebuffers))
        pixels = self.new(self.GenRenderbuffers)
        self.BindRenderbuffer(RENDERBUFFER, pixels)
        self.RenderbufferStorage(RENDERBUFFER, RGBA32F, SIDE, SIDE)
        self.FramebufferRenderbuffer(FRAMEBUFFER, COLOR_ATTACHMENT, RENDERBUFFER, pixels)
        self.Enable(CUBE_MAP_SEAMLESS)

    def __getattr__(self, name):
        return ctypes.CFUNCTYPE(ctypes.c_int)(self.mesa.OSMesaGetProcAddress(f"gl{name}".encode()))

    def close(self):
        self.mesa.OSMesaDestroyContext(self.context)

    def new(self, generate):
        name = ctypes.c_uint()
        generate(1, ctypes.byref(name))
        return name

    def upload(self, kind, levels):
        """`levels` are float32 RGBA, with t = 0 at their first row."""
        self.BindTexture(TARGETS[kind], self.new(self.GenTextures))
        for number, level in enumerate(levels):
            images = enumerate(level, FIRST_FACE) if kind == "Cube" else [(TARGETS[kind], level)]
            for target, image in images:
                size, texels = image.shape[-2::-1], np.ascontiguousarray(image)
                store = getattr(self, f"TexImage{len(size)}D")
                store(target, number, RGBA32F, *size, 0, RGBA, FLOAT, texels.ctypes)

    def set_sampler(self, kind, filter, mip_filter, wraps=(), border=(0, 0, 0, 0)):
        target = TARGETS[kind]
        self.TexParameteri(target, MAG_FILTER, FILTERS[filter])
        self.TexParameteri(target, MIN_FILTER, MIP_FILTERS[mip_filter] + (filter == "linear"))
        self.TexParameterfv(target, BORDER_COLOR, np.float32(border).ctypes)
        for axis, wrap in zip(WRAP_AXES, wraps, strict=False):
            self.TexParameteri(target, axis, WRAPS[wrap])

    def use_program(self, fragment_source):
        program = self.CreateProgram()
        for stage, source in [(VERTEX_SHADER, VERTEX_SOURCE), (FRAGMENT_SHADER, fragment_source)]:
            shader = self.CreateShader(stage)
            self.ShaderSource(shader, 1, ctypes.byref(ctypes.c_char_p(source.encode())), None)
            self.CompileShader(shader)
            self.AttachShader(program, shader)
        for location, name in enumerate([b"at", b"a", b"b"]):
            self.BindAttribLocation(program, location, name)
        self.LinkProgram(program)
        self.UseProgram(program)

    def read(self, kind, points, *, level=None, derivatives=None):
        """textureLod or textureGrad, at SIDE * SIDE points."""
        part = "xyz"[: points.shape[1]]
        if derivatives is None:
            read, inputs = f"textureLod(image, point.{part}, first.x)", [points, level[:, None]]
        else:
            read = f"textureGrad(image, point.{part}, first.{part}, second.{part})"
            inputs = [points, *derivatives]
        return self.shade(FRAGMENT_SOURCE.format(kind=kind, read=read), inputs)

    def shade(self, fragment_source, inputs):
        """A shader's colour at SIDE * SIDE points, given up to three values for each."""
        self.use_program(fragment_source)
        inputs = [np.ascontiguousarray(values, np.float32) for values in (inputs * 3)[:3]]
        for location, values in enumerate(inputs):
            self.EnableVertexAttribArray(location)
            self.VertexAttribPointer(location, values.shape[1], FLOAT, 0, 0, values.ctypes)
        self.DrawArrays(POINTS, 0, SIDE * SIDE)
        colours = np.empty((SIDE * SIDE, 4), np.float32)
        self.ReadPixels(0, 0, SIDE, SIDE, RGBA, FLOAT, colours.ctypes)
        assert self.GetError() == 0
        return colours
