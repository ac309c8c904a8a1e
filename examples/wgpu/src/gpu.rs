//! What any wgpu program has, whatever its shaders: a device under the validation layer, and a way to read results.

use std::error::Error;
use std::sync::Mutex;

/// The errors that wgpu has logged, among which are those of the Vulkan validation layer. Its own it raises as panics.
static COMPLAINTS: Complaints = Complaints(Mutex::new(Vec::new()));

struct Complaints(Mutex<Vec<String>>);

impl log::Log for Complaints {
    fn enabled(&self, about: &log::Metadata<'_>) -> bool {
        about.target().starts_with("wgpu_hal")
    }

    fn log(&self, record: &log::Record<'_>) {
        let message = record.args().to_string();
        if self.enabled(record.metadata()) && (record.level() == log::Level::Error || message.contains("find layer")) {
            self.0.lock().unwrap().push(message);
        }
    }

    fn flush(&self) {}
}

pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

impl Gpu {
    pub fn new(descriptor: &wgpu::DeviceDescriptor<'_>) -> Result<Self, Box<dyn Error>> {
        _ = log::set_logger(&COMPLAINTS);
        log::set_max_level(log::LevelFilter::Debug);
        let flags = wgpu::InstanceFlags::VALIDATION;
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            flags,
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        });
        let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
        let (device, queue) = pollster::block_on(adapter.request_device(descriptor))?;
        Ok(Self { device, queue })
    }

    /// Runs the commands, and gives the rows of a texture with four bytes a texel.
    pub fn submit_and_read(
        &self,
        mut commands: wgpu::CommandEncoder,
        texture: &wgpu::Texture,
    ) -> Result<Vec<Vec<[u8; 4]>>, Box<dyn Error>> {
        let row = (4 * texture.width()).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: (row * texture.height()).into(),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row), ..Default::default() };
        let copy = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        commands.copy_texture_to_buffer(texture.as_image_copy(), copy, texture.size());
        self.queue.submit([commands.finish()]);
        buffer.map_async(wgpu::MapMode::Read, .., Result::unwrap);
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        if let Some(complaint) = COMPLAINTS.0.lock().unwrap().first() {
            return Err(complaint.clone().into());
        }
        let bytes = buffer.get_mapped_range(..)?;
        Ok(bytes.chunks(row as usize).map(|row| bytemuck::cast_slice(row).to_vec()).collect())
    }
}
