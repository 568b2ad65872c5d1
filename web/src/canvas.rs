//! A canvas, and the device that draws on it.
//!
//! A canvas keeps its first kind of context for good, and a lost one may never come back. So each attempt has a
//! canvas of its own, and input goes to the element round it.

use std::time::Duration;

use farscroll_renderer::{Gpu, GpuChoice};
use farscroll_viewer::Surface;
use glam::{DVec2, UVec2, dvec2};
use js_sys::{Object, Reflect};
use wasm_bindgen::prelude::*;
use web_sys::{HtmlCanvasElement, HtmlElement, WebGl2RenderingContext};
use wgpu::Backends;

use crate::{address, dom, schedule};

pub(crate) struct Canvas {
    pub(crate) surface: Surface,
    element: HtmlCanvasElement,
    /// `None` on WebGPU, whose device says itself when it is lost.
    webgl: Option<WebGl2RenderingContext>,
}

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
    element.get_context_with_context_options("webgl2", &options).ok()??.dyn_into().ok()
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
        let surface = Surface::new(gpu, surface, wanted_size(), wgpu::PresentMode::AutoVsync)?;
        dom::on(&element, &["webglcontextlost"], |_: JsValue| schedule::want_frame(Duration::ZERO));
        dom::part::<HtmlElement>("map").replace_children_with_node_1(&element);
        Ok(Self { surface, element, webgl })
    }

    pub(crate) fn is_lost(&self) -> bool {
        self.webgl.as_ref().is_some_and(WebGl2RenderingContext::is_context_lost)
    }

    /// The largest picture of the page's shape that the device can draw.
    pub(crate) fn size(&self) -> UVec2 {
        let wanted = wanted_size().as_dvec2();
        (wanted * (f64::from(self.surface.gpu.most_texture_side()) / wanted.max_element()).min(1.0))
            .round()
            .as_uvec2()
    }
}

impl Drop for Canvas {
    fn drop(&mut self) {
        self.element.remove();
    }
}
