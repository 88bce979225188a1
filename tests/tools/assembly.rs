//! Inline PTX that has no translation, and the report of slow matrix products.

use crate::Project;

const SOURCE: &str = r#"template <bool IsNew> __device__ void wait() {
  if (IsNew) asm volatile(
      "wgmma.fence.sync.aligned;");
}
__device__ void unused() { asm("tcgen05.wait::ld.sync.aligned;"); }
__global__ void kernel() { wait<IS_NEW>(); }
"#;

#[test]
fn unknown_ptx_fails_only_where_it_is_instantiated() {
    let project = Project::new();
    let source = project.write("new.cu", SOURCE);
    for target in ["gfx90a", "cpu"] {
        let build =
            |value| project.build(target).file(&source).define("IS_NEW", value).try_compile("k");
        build("false").unwrap();
        let log = build("true").unwrap_err().to_string();
        assert!(
            log.contains("new.cu:2: inline PTX: `wgmma.fence.sync.aligned` is not supported")
                && !log.contains("tcgen05"),
            "{log}"
        );
    }
}

#[test]
fn ptx_is_found_after_a_comment_whatever_ends_the_lines() {
    let project = Project::new();
    let text = "// It's PTX.\n#if 0\nIt's skipped.\n#endif\n__global__ void k(long* x) { asm(\"mov.u64 %0, 1;\" : \"=l\"(*x)); }\n";
    for end in ["\r", "\r\n"] {
        let source = project.write("k.cu", text.replace('\n', end));
        project.build("gfx90a").file(source).try_compile("k").unwrap();
    }
}

#[test]
fn an_error_after_ptx_has_its_own_line() {
    let project = Project::new();
    let source = project.write("k.cu", "__global__ void k(int* x) {\r\n  asm(\"mov.b32 %0,\"\r\n \" 1;\"\r\n : \"=r\"(*x));\r\n  wrong();\r\n}\r\n");
    let log = project.build("gfx90a").file(source).try_compile("k").unwrap_err().to_string();
    assert!(log.contains("k.cu:5:3: error"), "{log}");
}

#[test]
fn what_a_counted_barrier_or_a_spliced_text_cannot_do_is_refused() {
    let project = Project::new();
    let log = |text: &str| {
        project
            .build("gfx90a")
            .file(project.write("k.cu", text))
            .rdc(true)
            .try_compile("k")
            .unwrap_err()
            .to_string()
    };
    let linked = log(r#"__global__ void k() { asm volatile("bar.sync 1, 64;"); }"#);
    assert!(linked.contains("k.cu:1: inline PTX: `bar.sync` with a thread count"), "{linked}");
    let spliced = log(
        r#"constexpr char ODD[] = ".odd"; __global__ void k(float* x) { asm("add%1.f32 %0, %0, %0;" : "+f"(*x) : "C"(ODD)); }"#,
    );
    assert!(
        spliced.contains("k.cu:1:") && spliced.contains("only modifiers among .rn.rz"),
        "{spliced}"
    );
}
