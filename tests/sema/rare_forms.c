// RUN: %clang_cc1 -triple x86_64-linux-gnu -std=gnu23 -Wno-int-conversion -emit-llvm -o - %s | FileCheck %s

struct again { int a; };
struct again { int a; };
enum twice { TWICE };
enum twice { TWICE };

long double tenth = -0.1L; // CHECK-DAG: @tenth = {{.*}}0xKBFFBCCCCCCCCCCCCCCCD

#pragma weak other_name = target
int target(void) { return 1; } // CHECK-DAG: @other_name = weak {{.*}}alias {{.*}}@target

static_assert(__builtin_align_up(5, 4) == 8 && __builtin_align_down(-5, 4) == -8);
static_assert(__builtin_is_aligned(24, 8) && !__builtin_is_aligned(12, 8));

// CHECK-LABEL: @add_pointer(
// CHECK: getelementptr {{.*}}i32
// CHECK: ptrtoint
long add_pointer(long number, int *pointer) { return number += pointer; }

// CHECK-LABEL: @length(
// CHECK: addrspacecast
// CHECK: @strlen(
long length(char __attribute__((address_space(1))) *text) { return __builtin_strlen(text); }
