//! The memory of an entry point that the host never sees: workgroup variables, and payloads for other stages.

use std::collections::HashSet;

use shaderpact_contract::{Member, Payload, PayloadKind};
use spirv::{Decoration, StorageClass};

use super::interface::Locate;
use super::packing::{std430, std430_struct};
use super::types::TypeReader;
use super::{EntryPoint, Module, ModuleError};

impl Module {
    /// The bytes that the workgroup variables among `used` take.
    pub(super) fn shared_memory(&self, used: &HashSet<u32>) -> Result<u32, ModuleError> {
        let declarations = &self.declarations;
        let mut types = TypeReader::new(declarations);
        let mut plain = Vec::new();
        let mut largest_block = 0;
        let shared = declarations.variables().filter(|variable| variable.word(2) == StorageClass::Workgroup as u32);
        for pointee in
            shared.filter(|variable| used.contains(&variable.word(1))).filter_map(|v| declarations.pointee(v))
        {
            let ty = types.read(pointee)?;
            // Workgroup blocks have explicit offsets, and all of them alias the same memory.
            match declarations.decoration(pointee.word(0), Decoration::Block) {
                Some(_) => largest_block = largest_block.max(ty.size()),
                None => plain.push(Member::new("", 0, ty)),
            }
        }
        Ok(Member::end_of(&std430_struct("", &plain).members).saturating_add(largest_block))
    }

    /// The payloads of an entry point, which uses the variables in `used`.
    pub(super) fn payloads(
        &self,
        entry: &EntryPoint,
        used: &HashSet<u32>,
        locate: Locate<'_>,
    ) -> Result<Vec<Payload>, ModuleError> {
        let declarations = &self.declarations;
        let mut types = TypeReader::new(declarations);
        let mut payloads = Vec::new();
        for variable in declarations.interface(entry) {
            let kind = match StorageClass::from_u32(variable.word(2)) {
                Some(StorageClass::TaskPayloadWorkgroupEXT) => PayloadKind::Task,
                Some(StorageClass::RayPayloadKHR) => PayloadKind::Ray,
                Some(StorageClass::IncomingRayPayloadKHR) => PayloadKind::IncomingRay,
                Some(StorageClass::CallableDataKHR) => PayloadKind::Callable,
                Some(StorageClass::IncomingCallableDataKHR) => PayloadKind::IncomingCallable,
                Some(StorageClass::HitAttributeKHR) => PayloadKind::HitAttribute,
                _ => continue,
            };
            let pointee = declarations.pointee(variable).ok_or(variable.malformed("a variable has no type"))?;
            let name = declarations.name(variable.word(1));
            payloads.push(Payload {
                location: locate(&name).unwrap_or_default(),
                name,
                kind,
                ty: std430(&types.read(pointee)?).ty,
                used: used.contains(&variable.word(1)),
            });
        }
        Ok(payloads)
    }
}
