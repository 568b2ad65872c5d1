//! A canvas, and the device that draws on it.
//!
//! A canvas keeps its first kind of context for good, and a lost one may never come back. So each attempt has a
//! canvas of its own, and input goes to the element round it.

use std::time::Duration;

use farscroll_renderer::{Gpu, GpuChoice};
use farscroll_viewer::{Frame, Painter, Surface, Unready};
use glam::{DVec2, UVec2, dvec2};
use js_sys::{Object, Reflect};
use wasm_bindgen::prelude::*;
use web_sys::{HtmlCanvasElement, HtmlElement, WebGl2RenderingContext};
use wgpu::Backends;

use crate::{address, dom, schedule};

pub(crate) struct Canvas {
    pub(crate) gpu: Gpu,
    element: HtmlCanvasElement,
    target: Target,
}

enum Target {
    WebGpu(Box<Surface>),
    /// wgpu would draw on a texture and copy that to the canvas, turning it over. With no GPU the copy takes a third of
    /// the frame, so this draws on the canvas itself, which the page turns over for nothing.
    WebGl(WebGl2RenderingContext, Box<Painter>),
}

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

pub(crate) fn css_size() -> DVec2 {
    let area = dom::part::<HtmlElement>("map").get_bounding_client_rect();
    dvec2(area.width(), area.height()).max(DVec2::ONE)
}

pub(crate) fn wanted_size() -> UVec2 {
    (css_size() * dom::window().device_pixel_ratio()).round().as_uvec2()
}

/// wgpu takes the context that a canvas already has. Its own would have depth, and be blended with the page.
fn plain_context(element: &HtmlCanvasElement) -> Option<WebGl2RenderingContext> {
    let options = Object::new();
    for name in ["alpha", "antialias", "depth"] {
        Reflect::set(&options, &name.into(), &false.into()).ok()?;
    }
    let context = element.get_context_with_context_options("webgl2", &options).ok()??;
    // wgpu names a buffer that the canvas does not have, which is an error in each frame. Every pass has one target, so
    // the default is always right.
    Reflect::set(&context, &"drawBuffers".into(), &Closure::<dyn Fn()>::new(|| {}).into_js_value()).ok()?;
    context.dyn_into().ok()
}

/// The canvas that a WebGL device was made for, which must be of this size.
#[expect(unsafe_code, reason = "only wgpu's lower layer can name it")]
fn own_texture(gpu: &Gpu, size: UVec2) -> wgpu::Texture {
    let descriptor = wgpu::TextureDescriptor {
        label: Some("canvas"),
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: FORMAT,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    };
    let own = wgpu::hal::gles::Texture::default_framebuffer(FORMAT);
    // SAFETY: it stands for the framebuffer of the device's own context, which the browser has cleared, and which has
    // this size and format. It is only ever drawn on.
    unsafe {
        gpu.device.create_texture_from_hal::<wgpu::hal::api::Gles>(
            own,
            &descriptor,
            wgpu::TextureUses::COLOR_TARGET,
        )
    }
}

impl Canvas {
    pub(crate) async fn new() -> Result<Self, String> {
        if address::option("graphics").is_none_or(|asked| !asked.eq_ignore_ascii_case("webgl"))
            && let Ok(canvas) = Self::on(Backends::BROWSER_WEBGPU).await
        {
            return Ok(canvas);
        }
        Self::on(Backends::GL).await.map_err(|cause| {
            format!("this browser draws with neither WebGPU nor WebGL2 ({cause}). Turn on graphics acceleration in its settings, or try another")
        })
    }

    async fn on(backends: Backends) -> Result<Self, String> {
        let element: HtmlCanvasElement =
            dom::document().create_element("canvas").map_err(|_| "it has no canvas")?.unchecked_into();
        let webgl = (backends == Backends::GL)
            .then(|| plain_context(&element).ok_or("it gives no context"))
            .transpose()?;
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            backends,
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        });
        let surface = instance
            .create_surface(wgpu::SurfaceTarget::Canvas(element.clone()))
            .map_err(|cause| cause.to_string())?;
        let wishes = wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
        let adapter = instance.request_adapter(&wishes).await.map_err(|cause| cause.to_string())?;
        let gpu = Gpu::start(instance, adapter, GpuChoice::default()).await?;
        let target = match webgl {
            Some(context) => {
                dom::set_style(&element, "transform", "scaleY(-1)");
                Target::WebGl(context, Painter::new(&gpu, FORMAT).into())
            }
            None => Target::WebGpu(
                Surface::new(gpu.clone(), surface, wanted_size(), wgpu::PresentMode::AutoVsync)?.into(),
            ),
        };
        gpu.on_loss(|| schedule::want_frame(Duration::ZERO));
        dom::on(&element, &["webglcontextlost"], |_: JsValue| schedule::want_frame(Duration::ZERO));
        dom::part::<HtmlElement>("map").replace_children_with_node_1(&element);
        Ok(Self { gpu, element, target })
    }

    /// Draws what `run` gives, which is called only if there is something to draw on.
    pub(crate) fn draw(
        &mut self,
        ui: &egui::Context,
        run: impl FnOnce(UVec2) -> (Frame, egui::FullOutput),
    ) -> Result<(), Unready> {
        let size = self.size();
        let paint = |painter: &mut Painter, texture: &wgpu::Texture| {
            let (frame, output) = run(size);
            painter.draw(texture, frame, ui, output);
        };
        match &mut self.target {
            Target::WebGpu(surface) => {
                let target = surface.acquire(size)?;
                paint(&mut surface.painter, &target.texture);
                self.gpu.queue.present(target);
            }
            Target::WebGl(context, _) if context.is_context_lost() => return Err(Unready::Lost),
            Target::WebGl(_, painter) => {
                if UVec2::new(self.element.width(), self.element.height()) != size {
                    self.element.set_width(size.x);
                    self.element.set_height(size.y);
                }
                paint(painter, &own_texture(&self.gpu, size));
            }
        }
        Ok(())
    }

    /// The largest picture of the page's shape that the device can draw.
    pub(crate) fn size(&self) -> UVec2 {
        let wanted = wanted_size().as_dvec2();
        (wanted * (f64::from(self.gpu.most_texture_side()) / wanted.max_element()).min(1.0))
            .round()
            .as_uvec2()
            .max(UVec2::ONE)
    }
}

impl Drop for Canvas {
    fn drop(&mut self) {
        self.element.remove();
    }
}
