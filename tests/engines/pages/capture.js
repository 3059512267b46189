// Reads what an engine's own shaders compute, before any tone mapping or rounding to 8 bits.

const GL = WebGL2RenderingContext.prototype;
const shown = new Set(); // shaders and their programs

export const script = (src) =>
  new Promise((onload, onerror) => {
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
  });

/** Each fragment shader that contains `marker` runs to its end, and then writes `vector`.
 * Only what those shaders draw is captured from then on. */
export function show(marker, output, vector, prepare = (source) => source) {
  const { shaderSource, attachShader } = GL;
  GL.shaderSource = function (shader, source) {
    const isFragment = this.getShaderParameter(shader, this.SHADER_TYPE) === this.FRAGMENT_SHADER;
    if (isFragment && source.includes(marker)) {
      shown.add(shader);
      source = prepare(source);
      const end = source.lastIndexOf("}");
      source = `${source.slice(0, end)}\n${output} = vec4(${vector}, 1.0);\n${source.slice(end)}`;
    }
    shaderSource.call(this, shader, source);
  };
  GL.attachShader = function (program, shader) {
    if (shown.has(shader)) shown.add(program);
    attachShader.call(this, program, shader);
  };
}

/** What `render` draws, as float RGBA. There is no depth test, so no faces may overlap. */
export function captured(canvas, render) {
  const gl = canvas.getContext("webgl2");
  const size = canvas.width;
  gl.getExtension("EXT_color_buffer_float");
  const [buffer, target] = [gl.createRenderbuffer(), gl.createFramebuffer()];
  const inTarget = (action) => {
    const [draws, reads] = [gl.DRAW_FRAMEBUFFER_BINDING, gl.READ_FRAMEBUFFER_BINDING].map((name) =>
      gl.getParameter(name),
    );
    gl.bindFramebuffer(gl.FRAMEBUFFER, target);
    action();
    gl.bindFramebuffer(gl.DRAW_FRAMEBUFFER, draws);
    gl.bindFramebuffer(gl.READ_FRAMEBUFFER, reads);
  };
  inTarget(() => {
    gl.bindRenderbuffer(gl.RENDERBUFFER, buffer);
    gl.renderbufferStorage(gl.RENDERBUFFER, gl.RGBA32F, size, size);
    gl.framebufferRenderbuffer(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.RENDERBUFFER, buffer);
  });

  const calls = ["drawElements", "drawElementsInstanced", "drawRangeElements", "drawArrays"];
  for (const name of calls) {
    gl[name] = (...given) => {
      const isShown = shown.size === 0 || shown.has(gl.getParameter(gl.CURRENT_PROGRAM));
      if (isShown) inTarget(() => GL[name].apply(gl, given));
    };
  }
  render();
  for (const name of calls) delete gl[name];

  const pixels = new Float32Array(size * size * 4);
  inTarget(() => gl.readPixels(0, 0, size, size, gl.RGBA, gl.FLOAT, pixels));
  return pixels;
}
