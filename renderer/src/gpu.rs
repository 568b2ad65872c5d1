//! Finds an adapter that works, and decides the device's limits.

use std::panic::AssertUnwindSafe;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashSet;
use wgpu::{Backends, DeviceType};

/// Each platform's own API first. Those that it lacks give no adapters.
const ORDER: [Backends; 4] = [Backends::DX12, Backends::METAL, Backends::VULKAN, Backends::GL];
const MOST_ERRORS_REPORTED: usize = 32;

const WHAT_TO_INSTALL: &str = if cfg!(target_os = "windows") {
    "Install your graphics driver from its maker or from Windows Update."
} else if cfg!(target_os = "macos") {
    "Farscroll needs Metal, which comes with macOS 10.13 and later."
} else {
    "Install Mesa, which also draws without a GPU: `apt install mesa-vulkan-drivers libvulkan1` on Debian and \
     Ubuntu, `dnf install mesa-vulkan-drivers` on Fedora, or `pacman -S vulkan-swrast vulkan-icd-loader` on Arch."
};

#[derive(Debug, thiserror::Error)]
pub enum GpuError {
    #[error("no graphics adapter works{}. {WHAT_TO_INSTALL}", failures.iter().map(|cause| format!("; {cause}")).collect::<String>())]
    NoAdapter { failures: Vec<String> },
    #[error("{}x{} px is more than this adapter can draw; its limit is {most} px a side", size.x, size.y)]
    TooLarge { size: glam::UVec2, most: u32 },
    #[error("drawing failed: {0}")]
    Failed(String),
}

#[derive(Clone, Copy, Debug)]
pub struct GpuChoice {
    pub backends: Backends,
    /// Acts as an adapter with this limit would, if its own is higher.
    pub most_texture_side: u32,
}

impl Default for GpuChoice {
    /// Every back end, unless `WGPU_BACKEND` names some.
    fn default() -> Self {
        Self { backends: Backends::all().with_env(), most_texture_side: u32::MAX }
    }
}

/// Clones share one device.
#[derive(Clone)]
pub struct Gpu {
    pub instance: wgpu::Instance,
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    health: Arc<Health>,
}

#[derive(Default)]
struct Health {
    lost: AtomicBool,
    errors: Mutex<FxHashSet<String>>,
}

impl Gpu {
    /// Tries each back end's hardware adapters, and then all the software ones, until `try_out`
    /// accepts one. `describe` gives a new instance's settings, which for a window name its display.
    pub async fn find<T>(
        choice: GpuChoice,
        describe: impl Fn() -> wgpu::InstanceDescriptor,
        mut try_out: impl FnMut(Self) -> Result<T, String>,
    ) -> Result<T, GpuError> {
        let mut failures = Vec::new();
        let mut software = Vec::new();
        // An instance is slow to make, so each is made only when those before it have failed.
        for backends in ORDER.into_iter().map(Some).chain([None]) {
            let candidates = match backends
                .map(|one| one & choice.backends & wgpu::Instance::enabled_backend_features())
            {
                Some(backends) if backends.is_empty() => continue,
                Some(backends) => {
                    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor { backends, ..describe() });
                    let mut adapters = instance.enumerate_adapters(backends).await;
                    // A map is light work, so the adapter that spares the battery comes first.
                    adapters
                        .sort_by_key(|adapter| adapter.get_info().device_type != DeviceType::IntegratedGpu);
                    let pairs = adapters.into_iter().map(|adapter| (instance.clone(), adapter));
                    let (slow, fast): (Vec<_>, _) =
                        pairs.partition(|(_, adapter)| adapter.get_info().device_type == DeviceType::Cpu);
                    software.extend(slow);
                    fast
                }
                None => std::mem::take(&mut software),
            };
            for (instance, adapter) in candidates {
                let name = describe_adapter(&adapter);
                match Self::start(instance, adapter, choice).await.and_then(&mut try_out) {
                    Ok(found) => return Ok(found),
                    Err(cause) => failures.push(format!("{name}: {cause}")),
                }
            }
        }
        if choice.backends != Backends::all() {
            failures.push("WGPU_BACKEND limits which are tried, so try without it".to_owned());
        }
        Err(GpuError::NoAdapter { failures })
    }

    /// An adapter for drawing with no display.
    pub async fn headless(choice: GpuChoice) -> Result<Self, GpuError> {
        Self::find(choice, wgpu::InstanceDescriptor::new_without_display_handle_from_env, Ok).await
    }

    pub async fn start(
        instance: wgpu::Instance,
        adapter: wgpu::Adapter,
        choice: GpuChoice,
    ) -> Result<Self, String> {
        // Only the target that is drawn on may be larger than WebGL2 promises.
        let required_limits = wgpu::Limits {
            max_texture_dimension_2d: adapter.limits().max_texture_dimension_2d.min(choice.most_texture_side),
            ..wgpu::Limits::downlevel_webgl2_defaults()
        };
        let descriptor = wgpu::DeviceDescriptor {
            required_limits,
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = adapter.request_device(&descriptor).await.map_err(|cause| cause.to_string())?;
        let health = Arc::new(Health::default());
        let on_error = Arc::clone(&health);
        device.on_uncaptured_error(Arc::new(move |error| on_error.note(&error)));
        let gpu = Self { instance, adapter, device, queue, health };
        gpu.on_loss(|| {});
        Ok(gpu)
    }

    pub fn name(&self) -> String {
        describe_adapter(&self.adapter)
    }

    pub fn most_texture_side(&self) -> u32 {
        self.device.limits().max_texture_dimension_2d
    }

    /// `wake` is called when the device is lost, for a program that draws only on demand.
    pub fn on_loss(&self, wake: impl Fn() + Send + 'static) {
        let health = Arc::clone(&self.health);
        self.device.set_device_lost_callback(move |_, _| {
            health.lost.store(true, Ordering::Relaxed);
            wake();
        });
    }

    /// A lost device draws nothing; find a new one.
    pub fn is_lost(&self) -> bool {
        self.health.lost.load(Ordering::Relaxed)
    }

    /// Fails if the device was lost or has ever reported an error.
    pub fn check(&self) -> Result<(), GpuError> {
        let errors = self.health.errors.lock().unwrap_or_else(PoisonError::into_inner);
        let loss = self.is_lost().then(|| "the graphics device was lost".to_owned());
        errors.iter().next().cloned().or(loss).map_or(Ok(()), |cause| Err(GpuError::Failed(cause)))
    }

    /// Blocks until all that was submitted is drawn.
    pub fn finish(&self) -> Result<(), GpuError> {
        let wait = AssertUnwindSafe(|| self.device.poll(wgpu::PollType::wait_indefinitely()));
        // wgpu panics if it is this wait that finds the device gone.
        match std::panic::catch_unwind(wait) {
            Ok(waited) => _ = waited.map_err(|cause| GpuError::Failed(cause.to_string()))?,
            Err(_) => self.health.lost.store(true, Ordering::Relaxed),
        }
        self.check()
    }
}

impl Health {
    /// An error tends to repeat every frame, and is reported once.
    fn note(&self, error: &wgpu::Error) {
        let mut errors = self.errors.lock().unwrap_or_else(PoisonError::into_inner);
        if errors.len() < MOST_ERRORS_REPORTED
            && errors.insert(error.to_string())
            && !self.lost.load(Ordering::Relaxed)
        {
            tracing::error!("{error}");
        }
    }
}

fn describe_adapter(adapter: &wgpu::Adapter) -> String {
    let info = adapter.get_info();
    match info.backend {
        wgpu::Backend::Gl => format!("{} on OpenGL", info.name),
        wgpu::Backend::BrowserWebGpu => "The browser's WebGPU".to_owned(),
        other => format!("{} on {other:?}", info.name),
    }
}
