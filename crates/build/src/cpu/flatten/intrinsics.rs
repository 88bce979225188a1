//! LLVM's and AMD's intrinsics.

use super::{Flattener, scalar, scalars};
use crate::cpu::abi::{self, Service};
use crate::cpu::scalar::{BOOL, I32, I64, Op, Pure, Query, Scalar, Var};
use crate::ir::{
    Access, Cast, Operand, Operator, Predicate, Result, Type, Update, Value, unsupported,
};
use std::mem::offset_of;

/// The host has these for each element, with this many arguments.
const ELEMENTWISE: &[(&str, usize)] = &[
    ("fabs", 1),
    ("sqrt", 1),
    ("floor", 1),
    ("ceil", 1),
    ("trunc", 1),
    ("rint", 1),
    ("nearbyint", 1),
    ("round", 1),
    ("copysign", 2),
    ("minnum", 2),
    ("maxnum", 2),
    ("ctpop", 1),
    ("ctlz", 1),
    ("cttz", 1),
    ("abs", 1),
    ("bswap", 1),
    ("bitreverse", 1),
    ("smin", 2),
    ("smax", 2),
    ("umin", 2),
    ("umax", 2),
    ("fshl", 3),
    ("fshr", 3),
    ("sadd.sat", 2),
    ("uadd.sat", 2),
    ("ssub.sat", 2),
    ("usub.sat", 2),
];

/// Hints to the compiler or to the GPU's scheduler.
const WITHOUT_EFFECT: &[&str] = &[
    "lifetime.start",
    "lifetime.end",
    "invariant.end",
    "assume",
    "donothing",
    "sideeffect",
    "prefetch",
    "dbg.value",
    "dbg.declare",
    "dbg.assign",
    "dbg.label",
    "experimental.noalias.scope.decl",
    "amdgcn.s.waitcnt",
    "amdgcn.s.setprio",
    "amdgcn.s.nop",
    "amdgcn.sched.barrier",
    "amdgcn.sched.group.barrier",
    "amdgcn.iglp.opt",
];

/// Intrinsics that the CPU library has under another's name.
const SYNONYMS: &[(&str, &str)] = &[
    ("is.fpclass", "amdgcn.class"),
    ("amdgcn.ldexp", "ldexp"),
    ("amdgcn.exp2", "exp2"),
    ("amdgcn.log", "log2"),
    ("llround", "lround"),
    ("llrint", "lrint"),
    ("roundeven", "rint"),
    ("amdgcn.fmad.ftz", "fma"),
];

/// LLVM's comparison predicates, from its first of floats and its first of integers.
const FLOAT_PREDICATES: &str = "false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true";
const INTEGER_PREDICATES: &str = "eq ne ugt uge ult ule sgt sge slt sle";
const FIRST_INTEGER_PREDICATE: usize = 32;

/// The name without the types that it was instantiated for.
fn stem(mut name: &str) -> &str {
    let is_type = |part: &str| {
        let rest = part.strip_prefix("bf").or(part.strip_prefix(['i', 'f', 'p', 'v']));
        rest.is_some_and(|rest| rest.starts_with(|first: char| first.is_ascii_digit()))
    };
    while let Some((front, _)) = name.rsplit_once('.').filter(|(_, last)| is_type(last)) {
        name = front;
    }
    name
}

fn axis(name: &str) -> usize {
    usize::from(name.as_bytes()[name.len() - 1] - b'x')
}

impl Flattener<'_> {
    pub(super) fn intrinsic(
        &mut self,
        name: &str,
        result: &Type,
        operands: &[&Operand],
    ) -> Result<Vec<Var>> {
        let name = stem(name);
        if WITHOUT_EFFECT.contains(&name) {
            return Ok(Vec::new());
        }
        if let Some(name) = name.strip_prefix("amdgcn.")
            && let Some(vars) = self.amd_intrinsic(name, result, operands)?
        {
            return Ok(vars);
        }
        match (name, operands) {
            ("trap" | "debugtrap" | "ubsantrap", _) => {
                self.service(Service::Trap, &[]).map(|_| Vec::new())
            }
            (
                "readcyclecounter"
                | "readsteadycounter"
                | "amdgcn.s.memtime"
                | "amdgcn.s.memrealtime",
                _,
            ) => Ok(vec![self.service(Service::Clock, &[])?]),
            ("invariant.start", _) => self.value(result, &Value::Zero),
            (
                "expect" | "canonicalize" | "launder.invariant.group" | "strip.invariant.group",
                [value, ..],
            ) => self.leaves(value),
            ("ptrmask", [pointer, mask]) => {
                let (pointer, mask) = (self.single(pointer)?, self.single(mask)?);
                Ok(vec![self.binary(Operator::And, pointer, mask)])
            }
            // The device libraries read no other register than the mask of active lanes.
            ("read_register", _) => {
                let all = self.constant(BOOL, 1);
                self.ballot(all, result)
            }
            ("frexp", [value]) => Ok([
                self.each_element("amdgcn.frexp.mant", result.member(0), &[value])?,
                self.each_element("amdgcn.frexp.exp", result.member(1), &[value])?,
            ]
            .concat()),
            (_, [left, right]) if name.ends_with(".with.overflow") => {
                self.with_overflow(name, left, right)
            }
            (_, [.., vector]) if name.starts_with("vector.reduce.") => {
                let leaves = operands
                    .iter()
                    .map(|operand| self.leaves(operand))
                    .collect::<Result<Vec<_>>>()?;
                self.reduce(&name["vector.reduce.".len()..], vector.ty.element(), &leaves.concat())
            }
            _ => self.each_element(name, result, operands),
        }
    }

    fn amd_intrinsic(
        &mut self,
        name: &str,
        result: &Type,
        operands: &[&Operand],
    ) -> Result<Option<Vec<Var>>> {
        let query = |this: &mut Self, query| vec![this.push_one(Op::Query(query), Vec::new(), I32)];
        Ok(Some(match (name, operands) {
            ("workitem.id.x" | "workitem.id.y" | "workitem.id.z", _) => {
                query(self, Query::Thread(axis(name)))
            }
            ("workgroup.id.x" | "workgroup.id.y" | "workgroup.id.z", _) => {
                query(self, Query::BlockIndex(axis(name)))
            }
            ("dispatch.ptr", _) => vec![self.block_field(offset_of!(abi::Block, dispatch))],
            ("implicitarg.ptr", _) => {
                let start = self.block_field(offset_of!(abi::Block, hidden_arguments));
                let offset = if self.context.module.has_old_hidden_arguments {
                    abi::HIDDEN_ZEROS
                } else {
                    0
                };
                vec![self.with_constant(Operator::Add, start, offset.into())]
            }
            ("wavefrontsize", _) => vec![self.constant(I32, self.context.wave_size.into())],
            ("s.barrier", _) => self.push(Op::Barrier, Vec::new(), &[]),
            ("s.sleep", _) => self.push(Op::Pause, Vec::new(), &[]),
            ("wave.barrier", _) => self.push(Op::WaveSync, Vec::new(), &[]),
            ("is.shared", [pointer]) => self.is_within(
                pointer,
                offset_of!(abi::Block, shared),
                offset_of!(abi::Block, shared_bytes),
            )?,
            ("is.private", [pointer]) => self.is_within(
                pointer,
                offset_of!(abi::Block, private),
                offset_of!(abi::Block, private_bytes),
            )?,
            ("ballot", [condition]) => {
                let condition = self.single(condition)?;
                self.ballot(condition, result)?
            }
            ("icmp" | "fcmp", [left, right, predicate]) => {
                let condition = self.numbered_comparison(left, right, predicate)?;
                self.ballot(condition, result)?
            }
            ("mbcnt.lo" | "mbcnt.hi", [mask, start]) => {
                vec![self.count_lower_lanes(name, mask, start)?]
            }
            ("readlane" | "readfirstlane", [value, lane @ ..]) => {
                let lane = match lane {
                    [lane] => self.single(lane)?,
                    _ => query(self, Query::Lane)[0],
                };
                let leaves = self.leaves(value)?;
                let read =
                    |var| self.push_one(Op::ReadLane, vec![var, lane], self.function.ty(var));
                leaves.into_iter().map(read).collect()
            }
            ("ds.bpermute", [byte, value]) => {
                let (byte, value) = (self.single(byte)?, self.single(value)?);
                let lane = self.with_constant(Operator::LShr, byte, 2);
                vec![self.push_one(Op::Permute, vec![value, lane], I32)]
            }
            ("update.dpp" | "mov.dpp" | "permlane16" | "permlanex16", _)
                if *result != Type::Int(32) =>
            {
                unsupported!("`{name}` on other values than 32-bit integers is not supported")
            }
            ("ds.swizzle", [_, pattern])
                if pattern.as_integer().is_none_or(|pattern| pattern >= 0xc000) =>
            {
                unsupported!("the rotating and FFT patterns of `ds_swizzle` are not supported")
            }
            ("cvt.pkrtz", [low, high]) => {
                let floats = [self.single(low)?, self.single(high)?];
                floats
                    .map(|float| self.library_call("float_to_half_toward_zero", &[float]))
                    .into_iter()
                    .collect::<Result<_>>()?
            }
            (_, [pointer, value, ..]) if pointer.ty.address_space().is_some() => {
                let update = match name.rsplit_once('.') {
                    Some(("atomic", "inc")) => Update::Increment,
                    Some(("atomic", "dec")) => Update::Decrement,
                    Some(("ds" | "global.atomic" | "flat.atomic", word))
                        if result.element().is_float() =>
                    {
                        let Some(update) = Update::from_keyword(word) else { return Ok(None) };
                        update
                    }
                    _ => return Ok(None),
                };
                let pointer = (*pointer).clone();
                let access = Access {
                    pointer,
                    align: value.ty.align(),
                    is_volatile: false,
                    is_atomic: true,
                };
                self.atomic_update(update, value, &access)?
            }
            _ => return Ok(None),
        }))
    }

    fn is_within(
        &mut self,
        pointer: &Operand,
        start_field: usize,
        size_field: usize,
    ) -> Result<Vec<Var>> {
        let (pointer, start, size) =
            (self.single(pointer)?, self.block_field(start_field), self.block_field(size_field));
        let offset = self.binary(Operator::Sub, pointer, start);
        Ok(vec![self.compare(Predicate::Ult, offset, size)])
    }

    fn ballot(&mut self, condition: Var, result: &Type) -> Result<Vec<Var>> {
        let lanes = self.push_one(Op::Ballot, vec![condition], I64);
        Ok(vec![self.resize(lanes, scalar(result)?, Cast::ZExt)])
    }

    fn numbered_comparison(
        &mut self,
        left: &Operand,
        right: &Operand,
        predicate: &Operand,
    ) -> Result<Var> {
        let keyword = predicate.as_integer().and_then(|number| {
            match (number as usize).checked_sub(FIRST_INTEGER_PREDICATE) {
                Some(index) => INTEGER_PREDICATES.split(' ').nth(index),
                None => FLOAT_PREDICATES.split(' ').nth(number as usize),
            }
        });
        let Some(predicate) = keyword.and_then(Predicate::from_keyword) else {
            unsupported!("a wave comparison has an unknown predicate");
        };
        let [a, b] = [self.single(left)?, self.single(right)?].map(|var| self.widen(var, &left.ty));
        Ok(self.compare(predicate, a, b))
    }

    /// Counting every lower lane is how AMD code learns its lane, which later passes know about.
    fn count_lower_lanes(&mut self, name: &str, mask: &Operand, start: &Operand) -> Result<Var> {
        let lane = self.push_one(Op::Query(Query::Lane), Vec::new(), I32);
        let counts_all = mask.as_integer() == Some(-1);
        let (mask, start) = (self.single(mask)?, self.single(start)?);
        let is_low_count =
            counts_all && name == "mbcnt.lo" && self.function.constant(start) == Some(0);
        let is_complete = match name {
            "mbcnt.lo" => is_low_count && self.context.wave_size == 32,
            _ => counts_all && self.low_lane_counts.contains(&start),
        };
        let count = if is_complete {
            lane
        } else {
            self.library_call(&name.replace('.', "_"), &[mask, start, lane])?
        };
        if is_low_count {
            self.low_lane_counts.insert(count);
        }
        Ok(count)
    }

    /// Computes in twice the width, and compares.
    fn with_overflow(&mut self, name: &str, left: &Operand, right: &Operand) -> Result<Vec<Var>> {
        let (ty, extension) =
            (scalar(&left.ty)?, if name.starts_with('s') { Cast::SExt } else { Cast::ZExt });
        let Some(operator) = Operator::from_keyword(&name[1..4]).filter(|_| ty.bits() <= 64) else {
            unsupported!("the operation `{name}` on {} bits is not supported", ty.bits());
        };
        let wide = Scalar::Int(ty.bits() * 2);
        let [a, b] =
            [self.single(left)?, self.single(right)?].map(|var| self.cast(extension, var, wide));
        let exact = self.binary(operator, a, b);
        let wrapped = self.cast(Cast::Trunc, exact, ty);
        let restored = self.cast(extension, wrapped, wide);
        Ok(vec![wrapped, self.compare(Predicate::Ne, exact, restored)])
    }

    fn reduce(&mut self, name: &str, ty: &Type, leaves: &[Var]) -> Result<Vec<Var>> {
        let combine = |total, &leaf: &Var| match (Operator::from_keyword(name), name) {
            (Some(operator), _) => self.arithmetic(operator, false, ty, total, leaf),
            (None, "fmax") => self.elementwise("maxnum", ty, &[total, leaf]),
            (None, "fmin") => self.elementwise("minnum", ty, &[total, leaf]),
            (None, _) => self.elementwise(name, ty, &[total, leaf]),
        };
        Ok(vec![leaves[1..].iter().try_fold(leaves[0], combine)?])
    }

    fn each_element(
        &mut self,
        name: &str,
        result: &Type,
        operands: &[&Operand],
    ) -> Result<Vec<Var>> {
        let types = scalars(result)?;
        let (Some(first), false) = (operands.first(), types.is_empty()) else {
            unsupported!("the operation `{name}` is not supported");
        };
        let columns = operands
            .iter()
            .map(|operand| self.spread(operand, types.len()))
            .collect::<Result<Vec<_>>>()?;
        // A dot product takes all leaves of its vectors at once.
        let rows = match types.len() {
            1 => vec![columns.concat()],
            length => {
                (0..length).map(|row| columns.iter().map(|column| column[row]).collect()).collect()
            }
        };
        let apply = |(row, ty): (Vec<Var>, Scalar)| {
            let var = self.element_result(name, first.ty.element(), result.element(), &row)?;
            Ok(if ty.is_float() { var } else { self.resize(var, ty, Cast::SExt) })
        };
        rows.into_iter().zip(types).map(apply).collect()
    }

    fn element_result(
        &mut self,
        name: &str,
        ty: &Type,
        result: &Type,
        args: &[Var],
    ) -> Result<Var> {
        let name =
            SYNONYMS.iter().find(|(synonym, _)| *synonym == name).map_or(name, |(_, known)| known);
        match (name, args) {
            ("fma" | "fmuladd", &[a, b, c]) => return self.fused_multiply_add(ty, [a, b, c]),
            ("scmp" | "ucmp", &[a, b]) => {
                let order = if name == "scmp" {
                    [Predicate::Sgt, Predicate::Slt]
                } else {
                    [Predicate::Ugt, Predicate::Ult]
                };
                let [above, below] = order.map(|predicate| {
                    let holds = self.compare(predicate, a, b);
                    self.cast(Cast::ZExt, holds, I32)
                });
                return Ok(self.binary(Operator::Sub, above, below));
            }
            _ if ELEMENTWISE.iter().any(|(known, _)| *known == name) => {
                return self.elementwise(name, ty, args);
            }
            _ => {}
        }
        // The library names a function by its stem, and by its first operand where that varies.
        let name = name.replace('.', "_");
        let typed = |suffix| format!("{name}_{suffix}");
        let exact = match ty {
            Type::Half => typed("f16"),
            Type::Float => typed("f32"),
            Type::Double => typed("f64"),
            _ => name.clone(),
        };
        if self.library_function(&exact).is_some() || !ty.is_narrow_float() {
            return self.library_call(&exact, args);
        }
        let Some(wide) = self.library_function(&typed("f32")) else {
            unsupported!("the operation `{exact}` is not supported");
        };
        let widen = |(&var, parameter): (&Var, &crate::ir::Parameter)| {
            let is_narrow = parameter.ty.is_float() && !self.function.ty(var).is_float();
            if is_narrow { self.widen(var, ty) } else { var }
        };
        let args: Vec<Var> = args.iter().zip(&wide.parameters).map(widen).collect();
        let value = self.library_call(&typed("f32"), &args)?;
        self.narrow(value, result)
    }

    pub(super) fn elementwise(&mut self, name: &str, ty: &Type, args: &[Var]) -> Result<Var> {
        let Some(&(name, arity)) = ELEMENTWISE.iter().find(|(known, _)| *known == name) else {
            unsupported!("the operation `{name}` is not supported");
        };
        // These only touch the sign, so they keep a NaN's other bits.
        if ty.is_narrow_float() && matches!(name, "fabs" | "copysign") {
            return self.library_call(&format!("{name}_16"), &args[..arity]);
        }
        let args: Vec<Var> = args[..arity].iter().map(|&var| self.widen(var, ty)).collect();
        let mut result = self.pure(Pure::Intrinsic(name), &args);
        if let ("minnum" | "maxnum", &[a, b]) = (name, &args[..]) {
            result = self.order_zeros(if name == "minnum" { Operator::Or } else { Operator::And }, a, b, result);
        }
        self.narrow(result, ty)
    }

    /// A GPU puts -0 below 0, where the host's choice between them is arbitrary.
    fn order_zeros(&mut self, combine: Operator, a: Var, b: Var, chosen: Var) -> Var {
        let ty = self.function.ty(a);
        let [left, right] = [a, b].map(|var| self.cast(Cast::Bits, var, Scalar::Int(ty.bits())));
        let bits = self.binary(combine, left, right);
        let (are_equal, tie) = (self.compare(Predicate::Oeq, a, b), self.cast(Cast::Bits, bits, ty));
        self.select(are_equal, tie, chosen)
    }
}
