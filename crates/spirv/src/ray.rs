//! Ray tracing pipelines and ray queries.

use prismc_abi::TypeId;
use prismc_ir::{Inst, Op, RayProperty, RayQuery, Value};
use smallvec::SmallVec;
use spirv::{BuiltIn, Capability, Decoration, Op as Spv, RayQueryIntersection, StorageClass};

use crate::emitter::Emitter;
use crate::encoder::Id;

impl Emitter<'_> {
    pub fn trace_ray(&mut self, inst: &Inst) {
        let scene = self.object(inst.args[0]);
        let mut operands = self.list(inst.args[2]);
        operands.push(self.payload(inst.args[1]));
        let op = if self.uses_nvidia_rays() { Spv::TraceNV } else { Spv::TraceRayKHR };
        self.out.code.emit_list(op, [scene], &operands);
    }

    pub fn call_shader(&mut self, inst: &Inst) {
        let operands = [self.value(inst.args[0]), self.payload(inst.args[1])];
        let op = if self.uses_nvidia_rays() { Spv::ExecuteCallableNV } else { Spv::ExecuteCallableKHR };
        self.out.code.emit(op, operands);
    }

    /// Only Khronos's form ends its block.
    pub fn end_hit(&mut self, khronos: Spv, nvidia: Spv) {
        if self.uses_nvidia_rays() { self.out.code.emit(nvidia, []) } else { self.terminate(khronos, &[]) }
    }

    pub fn new_ray_query(&mut self) -> Id {
        self.require(Capability::RayQueryKHR);
        let ty = self.out.simple_type(Spv::TypeRayQueryKHR, []);
        self.local(ty, &[])
    }

    pub fn ray_query(&mut self, operation: RayQuery, inst: &Inst) -> Id {
        let query = self.value(inst.args[0]);
        match operation {
            RayQuery::Trace => {
                let (scene, mut operands) = (self.object(inst.args[1]), self.list(inst.args[2]));
                let fixed = self.types.object(self.function[inst.args[0]].ty).map_or(0, |object| object.count);
                operands[0] = match self.known(self.function.list(inst.args[2])[0]) {
                    Some(flags) => self.out.uint(flags as u32 | fixed),
                    None if fixed == 0 => operands[0],
                    None => self.with_uint(Spv::BitwiseOr, operands[0], fixed),
                };
                self.out.code.emit_list(Spv::RayQueryInitializeKHR, [query, scene], &operands);
            }
            RayQuery::Proceed => return self.op(Spv::RayQueryProceedKHR, TypeId::BOOL, [query]),
            RayQuery::Abort => self.out.code.emit(Spv::RayQueryTerminateKHR, [query]),
            RayQuery::CommitTriangle => self.out.code.emit(Spv::RayQueryConfirmIntersectionKHR, [query]),
            RayQuery::CommitProcedural => {
                let distance = self.value(inst.args[1]);
                self.out.code.emit(Spv::RayQueryGenerateIntersectionKHR, [query, distance]);
            }
            RayQuery::Candidate(property) => {
                return self.query_property(
                    query,
                    property,
                    RayQueryIntersection::RayQueryCandidateIntersectionKHR,
                    inst.ty,
                );
            }
            RayQuery::Committed(property) => {
                return self.query_property(
                    query,
                    property,
                    RayQueryIntersection::RayQueryCommittedIntersectionKHR,
                    inst.ty,
                );
            }
        }
        0
    }

    /// A variable of the current function, with its initialiser if it has one.
    pub fn local(&mut self, ty: Id, initialiser: &[Id]) -> Id {
        let (pointer, id) = (self.out.pointer(StorageClass::Function, ty), self.out.new_id());
        self.out.locals.emit_list(Spv::Variable, [pointer, id, StorageClass::Function as u32], initialiser);
        id
    }

    pub fn list(&mut self, list: Value) -> SmallVec<[Id; 12]> {
        self.function.list(list).iter().map(|&item| self.value(item)).collect()
    }

    /// NVIDIA's instructions name a variable by its location. Each call has a variable of its own.
    fn payload(&mut self, address: Value) -> Id {
        let variable = self.pointer_to(address);
        let (true, Op::Variable(id)) = (self.uses_nvidia_rays(), self.function[address].op) else { return variable };
        self.out.decorate_with(variable, Decoration::Location, id.0);
        self.out.uint(id.0)
    }

    fn query_property(&mut self, query: Id, property: RayProperty, hit: RayQueryIntersection, ty: TypeId) -> Id {
        let op = match property {
            RayProperty::Flags => return self.op(Spv::RayQueryGetRayFlagsKHR, ty, [query]),
            RayProperty::TMin => return self.op(Spv::RayQueryGetRayTMinKHR, ty, [query]),
            RayProperty::WorldOrigin => return self.op(Spv::RayQueryGetWorldRayOriginKHR, ty, [query]),
            RayProperty::WorldDirection => return self.op(Spv::RayQueryGetWorldRayDirectionKHR, ty, [query]),
            RayProperty::IsNonOpaque => {
                let is_opaque = self.op(Spv::RayQueryGetIntersectionCandidateAABBOpaqueKHR, ty, [query]);
                return self.op(Spv::LogicalNot, ty, [is_opaque]);
            }
            RayProperty::T => Spv::RayQueryGetIntersectionTKHR,
            RayProperty::ObjectOrigin => Spv::RayQueryGetIntersectionObjectRayOriginKHR,
            RayProperty::ObjectDirection => Spv::RayQueryGetIntersectionObjectRayDirectionKHR,
            RayProperty::ObjectToWorld => Spv::RayQueryGetIntersectionObjectToWorldKHR,
            RayProperty::WorldToObject => Spv::RayQueryGetIntersectionWorldToObjectKHR,
            RayProperty::InstanceIndex => Spv::RayQueryGetIntersectionInstanceIdKHR,
            RayProperty::InstanceId => Spv::RayQueryGetIntersectionInstanceCustomIndexKHR,
            RayProperty::GeometryIndex => Spv::RayQueryGetIntersectionGeometryIndexKHR,
            RayProperty::PrimitiveIndex => Spv::RayQueryGetIntersectionPrimitiveIndexKHR,
            RayProperty::Status => Spv::RayQueryGetIntersectionTypeKHR,
            RayProperty::HitGroupOffset => Spv::RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR,
            RayProperty::Barycentrics => Spv::RayQueryGetIntersectionBarycentricsKHR,
            RayProperty::IsFrontFace => Spv::RayQueryGetIntersectionFrontFaceKHR,
            RayProperty::HitKind => unreachable!("a query has no hit kind"),
        };
        let hit = self.out.uint(hit as u32);
        self.op(op, ty, [query, hit])
    }
}

/// The variable that holds a property of a ray tracing stage's ray.
pub fn ray_built_in(property: RayProperty) -> BuiltIn {
    use RayProperty::*;
    match property {
        Flags => BuiltIn::IncomingRayFlagsKHR,
        TMin => BuiltIn::RayTminKHR,
        T => BuiltIn::RayTmaxKHR,
        WorldOrigin => BuiltIn::WorldRayOriginKHR,
        WorldDirection => BuiltIn::WorldRayDirectionKHR,
        ObjectOrigin => BuiltIn::ObjectRayOriginKHR,
        ObjectDirection => BuiltIn::ObjectRayDirectionKHR,
        ObjectToWorld => BuiltIn::ObjectToWorldKHR,
        WorldToObject => BuiltIn::WorldToObjectKHR,
        InstanceIndex => BuiltIn::InstanceId,
        InstanceId => BuiltIn::InstanceCustomIndexKHR,
        GeometryIndex => BuiltIn::RayGeometryIndexKHR,
        PrimitiveIndex => BuiltIn::PrimitiveId,
        HitKind => BuiltIn::HitKindKHR,
        Status | HitGroupOffset | Barycentrics | IsFrontFace | IsNonOpaque => {
            unreachable!("only a query has {property:?}")
        }
    }
}
