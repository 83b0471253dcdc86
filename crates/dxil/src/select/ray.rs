//! Ray-tracing pipelines and ray queries.

use prismc_abi::TypeId;
use prismc_ir::{BuiltIn, Inst, Op, RayProperty, RayQuery, Value};
use smallvec::SmallVec;

use super::{Lanes, NO_LANES, Selector, one};
use crate::codes::llvm_type;
use crate::llvm::{Ty, Val};
use crate::operation::Dx;

impl Selector<'_> {
    pub(super) fn built_in(&mut self, built_in: BuiltIn, inst: &Inst, live: u8) -> Lanes {
        let op = match built_in {
            BuiltIn::LaneIndex => return one(self.call(Dx::WaveGetLaneIndex, Ty::VOID, &[])),
            BuiltIn::LaneCount => return one(self.call(Dx::WaveGetLaneCount, Ty::VOID, &[])),
            BuiltIn::IsHelperLane => return self.is_helper_lane(),
            BuiltIn::DispatchRaysIndex => Dx::DispatchRaysIndex,
            BuiltIn::DispatchRaysDimensions => Dx::DispatchRaysDimensions,
            BuiltIn::Ray(property) => property_operations(property).0.expect("only a query has that property"),
        };
        self.property(op, None, inst.ty, live)
    }

    pub(super) fn ray(&mut self, inst: &Inst) -> Lanes {
        let [first, second, third, _] = inst.args;
        let (op, leading, payload): (_, &[Value], _) = match inst.op {
            Op::TraceRay => (Dx::TraceRay, &[first, third], second),
            Op::ReportHit => (Dx::ReportHit, &[first, second], third),
            Op::CallShader => (Dx::CallShader, &[first], second),
            _ => {
                self.call(
                    if inst.op == Op::IgnoreHit { Dx::IgnoreHit } else { Dx::AcceptHitAndEndSearch },
                    Ty::VOID,
                    &[],
                );
                self.stop();
                return NO_LANES;
            }
        };
        let (mut arguments, (pointer, ty)) = (self.flattened(leading), self.payload(payload));
        arguments.push(pointer);
        one(self.call(op, ty, &arguments))
    }

    pub(super) fn new_ray_query(&mut self) -> Lanes {
        let flags = self.llvm.i32(self.object(self.current()).count);
        one(self.call(Dx::AllocateRayQuery, Ty::VOID, &[flags]))
    }

    pub(super) fn ray_query(&mut self, query: RayQuery, inst: &Inst, live: u8) -> Lanes {
        let arguments = self.flattened(&inst.args);
        let op = match query {
            RayQuery::Trace => Dx::TraceRayInline,
            RayQuery::Proceed => return one(self.call(Dx::Proceed, Ty::I1, &arguments)),
            RayQuery::Abort => Dx::Abort,
            RayQuery::CommitTriangle => Dx::CommitNonOpaqueTriangleHit,
            RayQuery::CommitProcedural => Dx::CommitProceduralPrimitiveHit,
            RayQuery::Candidate(property) | RayQuery::Committed(property) => {
                let both = property_operations(property).1.expect("only a pipeline has that property");
                let op = both[usize::from(matches!(query, RayQuery::Committed(_)))];
                return self.property(op, Some(arguments[0]), inst.ty, live);
            }
        };
        self.perform(op, Ty::VOID, &arguments)
    }

    /// The scalars of some operands, lists included.
    fn flattened(&mut self, operands: &[Value]) -> SmallVec<[Val; 16]> {
        let mut scalars = SmallVec::new();
        for operand in operands.iter().filter(|operand| operand.is_some()) {
            for &value in if operand.is_list() { self.ir.list(*operand) } else { std::slice::from_ref(operand) } {
                let ty = self.ir.ty(value);
                scalars.extend_from_slice(&self.lanes(value)[..if ty.is_numeric() { ty.lanes() as usize } else { 1 }]);
            }
        }
        scalars
    }

    /// DXIL's transforms are 3x4, and the IR's are their transposes.
    fn property(&mut self, op: Dx, query: Option<Val>, ty: TypeId, live: u8) -> Lanes {
        self.each_component(ty, live, |this, row, column| {
            let mut arguments: SmallVec<[Val; 3]> = query.into_iter().collect();
            match (ty.is_matrix(), ty.lanes()) {
                (true, _) => arguments.extend([this.llvm.i32(column), this.llvm.i8(row as u8)]),
                (false, 2..) => arguments.push(this.llvm.i8(column as u8)),
                _ => {}
            }
            this.call(op, llvm_type(ty.scalar()), &arguments)
        })
    }
}

/// What reads a property in a pipeline's shader, and of a query's candidate and committed hit.
fn property_operations(property: RayProperty) -> (Option<Dx>, Option<[Dx; 2]>) {
    use Dx::*;
    let (pipeline, query) = match property {
        RayProperty::Flags => (RayFlags, [QueryRayFlags; 2]),
        RayProperty::TMin => (RayTMin, [QueryRayTMin; 2]),
        RayProperty::T => (RayTCurrent, [CandidateRayT, CommittedRayT]),
        RayProperty::WorldOrigin => (WorldRayOrigin, [QueryWorldRayOrigin; 2]),
        RayProperty::WorldDirection => (WorldRayDirection, [QueryWorldRayDirection; 2]),
        RayProperty::ObjectOrigin => (ObjectRayOrigin, [CandidateObjectRayOrigin, CommittedObjectRayOrigin]),
        RayProperty::ObjectDirection => {
            (ObjectRayDirection, [CandidateObjectRayDirection, CommittedObjectRayDirection])
        }
        RayProperty::ObjectToWorld => (ObjectToWorld, [CandidateObjectToWorld, CommittedObjectToWorld]),
        RayProperty::WorldToObject => (WorldToObject, [CandidateWorldToObject, CommittedWorldToObject]),
        RayProperty::InstanceIndex => (InstanceIndex, [CandidateInstanceIndex, CommittedInstanceIndex]),
        RayProperty::InstanceId => (InstanceID, [CandidateInstanceID, CommittedInstanceID]),
        RayProperty::GeometryIndex => (GeometryIndex, [CandidateGeometryIndex, CommittedGeometryIndex]),
        RayProperty::PrimitiveIndex => (PrimitiveIndex, [CandidatePrimitiveIndex, CommittedPrimitiveIndex]),
        RayProperty::HitKind => return (Some(HitKind), None),
        RayProperty::Status => return (None, Some([CandidateType, CommittedStatus])),
        RayProperty::HitGroupOffset => return (None, Some([CandidateHitGroupOffset, CommittedHitGroupOffset])),
        RayProperty::Barycentrics => return (None, Some([CandidateBarycentrics, CommittedBarycentrics])),
        RayProperty::IsFrontFace => return (None, Some([CandidateFrontFace, CommittedFrontFace])),
        RayProperty::IsNonOpaque => return (None, Some([CandidateNonOpaque; 2])),
    };
    (Some(pipeline), Some(query))
}
