//! The Vulkan instance and the validation layer.

use std::ffi::{CStr, c_char, c_void};
use std::sync::Mutex;

use ash::{ext, khr, vk};

use crate::{Error, Result};

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";
/// The number of validation messages that are kept. An error in one frame usually repeats in every frame.
const MAX_MESSAGES: usize = 32;

pub(super) const INSTALL_DRIVER: &str = "Install your GPU's Vulkan driver, or Mesa's lavapipe to draw without a GPU \
     (on Debian and Ubuntu: apt install mesa-vulkan-drivers)";

pub(super) fn has_extension(extensions: &[vk::ExtensionProperties], name: &CStr) -> bool {
    extensions.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name))
}

/// The validation layer's messages. They outlive the instance, so that leaks can be read after teardown.
#[derive(Default)]
pub(super) struct Messages(Mutex<Vec<String>>);

impl Messages {
    pub fn take(&self) -> Vec<String> {
        self.0.lock().map(|mut messages| std::mem::take(&mut *messages)).unwrap_or_default()
    }

    pub fn check(&self) -> Result<()> {
        let messages = self.take();
        if messages.is_empty() { Ok(()) } else { Err(Error::Validation(messages)) }
    }
}

pub(super) struct Instance {
    /// `None` if the instance is the host's.
    entry: Option<ash::Entry>,
    pub raw: ash::Instance,
    messenger: Option<vk::DebugUtilsMessengerEXT>,
    pub messages: std::sync::Arc<Messages>,
}

impl Instance {
    pub fn new(validate: bool, extensions: &[*const c_char]) -> Result<Self> {
        // SAFETY: the system's Vulkan loader is trusted, and `entry` keeps it loaded for as long as the instance.
        let entry = unsafe { ash::Entry::load() }.map_err(|cause| {
            Error::Unsupported(format!(
                "the Vulkan loader is missing ({cause}). On Debian and Ubuntu: apt install libvulkan1 mesa-vulkan-drivers"
            ))
        })?;
        let messages = std::sync::Arc::<Messages>::default();
        let messenger_info = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(
                vk::DebugUtilsMessageSeverityFlagsEXT::WARNING | vk::DebugUtilsMessageSeverityFlagsEXT::ERROR,
            )
            .message_type(
                vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION | vk::DebugUtilsMessageTypeFlagsEXT::PERFORMANCE,
            )
            .pfn_user_callback(Some(on_message))
            .user_data(std::sync::Arc::as_ptr(&messages).cast_mut().cast());
        let synchronization = [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
        let mut features = vk::ValidationFeaturesEXT::default().enabled_validation_features(&synchronization);

        let application = vk::ApplicationInfo::default().engine_name(c"shaderpact").api_version(vk::API_VERSION_1_3);
        let layers = [VALIDATION_LAYER.as_ptr()];
        let mut extensions = extensions.to_vec();
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);
        // SAFETY: a query without a layer's name.
        let offered = unsafe { entry.enumerate_instance_extension_properties(None) }.unwrap_or_default();
        // The loader hides a driver that is layered on another API, such as MoltenVK, unless it is asked for.
        if has_extension(&offered, khr::portability_enumeration::NAME) {
            extensions.push(khr::portability_enumeration::NAME.as_ptr());
            info = info.flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR);
        }
        if validate {
            extensions.extend([ext::debug_utils::NAME.as_ptr(), ext::validation_features::NAME.as_ptr()]);
            info = info.enabled_layer_names(&layers).push_next(&mut features);
        }
        // SAFETY: every pointer in `info` is to a local or a static name.
        let raw = unsafe { entry.create_instance(&info.enabled_extension_names(&extensions), None) };
        let raw = raw.map_err(|cause| match cause {
            vk::Result::ERROR_LAYER_NOT_PRESENT => Error::Unsupported(
                "the validation layer is missing. On Debian and Ubuntu: apt install vulkan-validationlayers".into(),
            ),
            vk::Result::ERROR_INCOMPATIBLE_DRIVER | vk::Result::ERROR_INITIALIZATION_FAILED => {
                Error::Unsupported(format!("no Vulkan driver was found. {INSTALL_DRIVER}"))
            }
            other => other.into(),
        })?;

        let mut instance = Self { entry: Some(entry), raw, messenger: None, messages };
        if validate {
            // SAFETY: the user data is `instance.messages`, which outlives the messenger.
            instance.messenger =
                Some(unsafe { instance.debug_utils().create_debug_utils_messenger(&messenger_info, None) }?);
        }
        Ok(instance)
    }

    /// # Safety
    /// The host's instance must outlive it.
    pub unsafe fn borrowed(raw: &ash::Instance) -> Self {
        Self { entry: None, raw: raw.clone(), messenger: None, messages: Default::default() }
    }

    pub fn entry(&self) -> &ash::Entry {
        self.entry.as_ref().expect("only the renderer's own instance gets a window or a messenger")
    }

    fn debug_utils(&self) -> ext::debug_utils::Instance {
        ext::debug_utils::Instance::new(self.entry(), &self.raw)
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        if self.entry.is_none() {
            return;
        }
        // SAFETY: every object of the instance holds it, so all of them have been destroyed.
        unsafe {
            self.messenger.inspect(|&messenger| self.debug_utils().destroy_debug_utils_messenger(messenger, None));
            self.raw.destroy_instance(None);
        }
    }
}

unsafe extern "system" fn on_message(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    messages: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes valid callback data.
    let [id, text] = unsafe { [(*data).message_id_name_as_c_str(), (*data).message_as_c_str()] };
    // SAFETY: this is the user data that `Instance::new` gave to the messenger.
    let messages = unsafe { &*messages.cast::<Messages>() };
    if let Some(mut messages) = messages.0.lock().ok().filter(|messages| messages.len() < MAX_MESSAGES) {
        let [id, text] = [id, text].map(|part| part.unwrap_or_default().to_string_lossy());
        messages.push(format!("{id}: {text}"));
    }
    vk::FALSE
}
