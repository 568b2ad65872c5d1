//! The floor: a 1920x1080 frame of resident tiles, sampled bilinearly from an array, and no other
//! work; or that, times a texture a quarter of the screen's size. It shares no code with the renderer.

use std::time::Instant;

use anyhow::Result;
use wgpu::util::{DeviceExt, TextureDataOrder};
use wgpu::*;

use crate::measure::median;

const WARM_UP_FRAMES: usize = 5;
const FRAMES: usize = 40;

fn describe(
    width: u32,
    height: u32,
    layers: u32,
    format: TextureFormat,
    usage: TextureUsages,
) -> TextureDescriptor<'static> {
    let size = Extent3d { width, height, depth_or_array_layers: layers };
    TextureDescriptor {
        label: None,
        size,
        mip_level_count: 1,
        sample_count: 1,
        dimension: TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    }
}

/// The median time from encoding to done, in milliseconds.
pub fn frame_ms(is_lit: bool) -> Result<f64> {
    let adapter = pollster::block_on(Instance::default().request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
    let module = device.create_shader_module(include_wgsl!("floor.wgsl"));
    let pipeline = device.create_render_pipeline(&RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: VertexState {
            module: &module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        primitive: PrimitiveState { topology: PrimitiveTopology::TriangleStrip, ..Default::default() },
        depth_stencil: None,
        multisample: Default::default(),
        fragment: Some(FragmentState {
            module: &module,
            entry_point: Some(if is_lit { "lit" } else { "plain" }),
            compilation_options: Default::default(),
            targets: &[Some(TextureFormat::Bgra8Unorm.into())],
        }),
        multiview_mask: None,
        cache: None,
    });
    let mut noise = vec![0; 512 * 512 * 4 * 32];
    fastrand::Rng::with_seed(1).fill(&mut noise);
    let art = describe(512, 512, 32, TextureFormat::Rgba8Unorm, TextureUsages::TEXTURE_BINDING);
    let art = device
        .create_texture_with_data(&queue, &art, TextureDataOrder::LayerMajor, &noise)
        .create_view(&Default::default());
    let light = describe(480, 270, 1, TextureFormat::Rgba8Unorm, TextureUsages::TEXTURE_BINDING);
    let light = device
        .create_texture_with_data(&queue, &light, TextureDataOrder::LayerMajor, &noise)
        .create_view(&Default::default());
    let target = device.create_texture(&describe(
        1920,
        1080,
        1,
        TextureFormat::Bgra8Unorm,
        TextureUsages::RENDER_ATTACHMENT,
    ));
    let target = target.create_view(&Default::default());
    let pan = device.create_buffer(&BufferDescriptor {
        label: None,
        size: 16,
        usage: BufferUsages::UNIFORM | BufferUsages::COPY_DST,
        mapped_at_creation: false,
    });
    let sampler = device.create_sampler(&SamplerDescriptor {
        mag_filter: FilterMode::Linear,
        min_filter: FilterMode::Linear,
        ..Default::default()
    });
    let resources =
        [pan.as_entire_binding(), BindingResource::TextureView(&art), BindingResource::Sampler(&sampler)];
    let resources = resources.into_iter().chain(is_lit.then_some(BindingResource::TextureView(&light)));
    let entries: Vec<_> =
        (0..).zip(resources).map(|(binding, resource)| BindGroupEntry { binding, resource }).collect();
    let bindings = device.create_bind_group(&BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &entries,
    });

    let mut times = Vec::new();
    for frame in 0..WARM_UP_FRAMES + FRAMES {
        let started = Instant::now();
        queue.write_buffer(
            &pan,
            0,
            [frame as f32 * 3.3, frame as f32 * 1.7, 0.9, 6.0].map(f32::to_le_bytes).as_flattened(),
        );
        let mut encoder = device.create_command_encoder(&Default::default());
        let ops = Operations { load: LoadOp::Clear(Color::BLACK), store: StoreOp::Store };
        let attachment =
            RenderPassColorAttachment { view: &target, depth_slice: None, resolve_target: None, ops };
        let mut pass = encoder.begin_render_pass(&RenderPassDescriptor {
            color_attachments: &[Some(attachment)],
            ..Default::default()
        });
        pass.set_bind_group(0, &bindings, &[]);
        pass.set_pipeline(&pipeline);
        pass.draw(0..4, 0..24);
        drop(pass);
        queue.submit([encoder.finish()]);
        device.poll(PollType::wait_indefinitely())?;
        times.push(started.elapsed().as_secs_f64() * 1e3);
    }
    Ok(median(times.split_off(WARM_UP_FRAMES)))
}
