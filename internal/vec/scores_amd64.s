//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// In each loop, DI points to the totals, CX is their number, AX the index and SI
// points to the loads. A lane that divides by a capacity of 0 is masked afterwards.

#define FACTOR   Y15
#define ZERO     Y14
#define UNSIGNED Y13 // every bit but the sign
#define ONE      Y12
#define HALF     Y11
#define HUNDRED  Y10

#define GREATER $14
#define FLOOR   $9

DATA constants<>+0(SB)/8, $1.0
DATA constants<>+8(SB)/8, $0.5
DATA constants<>+16(SB)/8, $100.0
DATA constants<>+24(SB)/8, $3.0
GLOBL constants<>(SB), RODATA|NOPTR, $32

#define BEGIN \
	VXORPD       ZERO, ZERO, ZERO; \
	VPCMPEQQ     UNSIGNED, UNSIGNED, UNSIGNED; \
	VPSRLQ       $1, UNSIGNED, UNSIGNED; \
	VBROADCASTSD constants<>+0(SB), ONE; \
	VBROADCASTSD constants<>+8(SB), HALF; \
	VBROADCASTSD constants<>+16(SB), HUNDRED; \
	XORQ         AX, AX

// END adds score × factor to the totals, and goes on to the next four.
#define END(score, loop) \
	VMULPD  FACTOR, score, score; \
	VADDPD  (DI)(AX*8), score, score; \
	VMOVUPD score, (DI)(AX*8); \
	ADDQ    $4, AX; \
	CMPQ    AX, CX; \
	JLT     loop; \
	VZEROUPPER; \
	RET

// READ gets used + request and the capacity of the nth load from base, and a mask
// of the nodes that have the resource.
#define READ(base, n, used, capacity, has) \
	MOVQ         (n*Load__size+Load_Used)(base), R8; \
	MOVQ         (n*Load__size+Load_Capacity)(base), R9; \
	VBROADCASTSD (n*Load__size+Load_Request)(base), used; \
	VADDPD       (R8)(AX*8), used, used; \
	VMOVUPD      (R9)(AX*8), capacity; \
	VCMPPD       GREATER, ZERO, capacity, has

// PART turns used into capacity − used if the nth load from base is Free.
#define PART(base, n, used, capacity, skip) \
	CMPB   (n*Load__size+Load_Free)(base), $0; \
	JEQ    skip; \
	VSUBPD used, capacity, used; \
skip:

// DIVIDE gives x ÷ divisor, correctly rounded, from the divisor's reciprocal: an
// estimate, its exact remainder and one correction (Markstein's method).
#define DIVIDE(x, divisor, reciprocal, estimate) \
	VMULPD       reciprocal, x, estimate; \
	VFNMADD231PD divisor, estimate, x; \
	VFMADD213PD  estimate, reciprocal, x

// func fullnessWide(totals []float64, loads []Load, weights, factor float64)
TEXT ·fullnessWide(SB), NOSPLIT, $0-64
	MOVQ         totals_base+0(FP), DI
	MOVQ         totals_len+8(FP), CX
	MOVQ         loads_base+24(FP), SI
	MOVQ         loads_len+32(FP), DX
	IMULQ        $Load__size, DX
	ADDQ         SI, DX
	VBROADCASTSD weights+48(FP), Y9
	VBROADCASTSD factor+56(FP), FACTOR
	BEGIN
	VDIVPD       Y9, ONE, Y8

nodes:
	VXORPD Y0, Y0, Y0 // the sum
	VXORPD Y1, Y1, Y1 // overfull
	MOVQ   SI, BX

loads:
	READ(BX, 0, Y2, Y3, Y4)
	VCMPPD       GREATER, Y3, Y2, Y5
	VANDPD       Y4, Y5, Y5
	VORPD        Y5, Y1, Y1
	PART(BX, 0, Y2, Y3, weigh)
	VBROADCASTSD Load_Weight(BX), Y5
	VMULPD       Y5, Y2, Y2
	VDIVPD       Y3, Y2, Y2
	VANDPD       Y4, Y2, Y2
	VADDPD       Y2, Y0, Y0
	ADDQ         $Load__size, BX
	CMPQ         BX, DX
	JCS          loads

	VANDNPD Y0, Y1, Y0
	DIVIDE(Y0, Y9, Y8, Y1)
	END(Y0, nodes)

#define PERCENT(n, percent, has, skip) \
	READ(SI, n, percent, Y4, has); \
	VMINPD   Y4, percent, percent; \
	PART(SI, n, percent, Y4, skip); \
	VMULPD   HUNDRED, percent, percent; \
	VDIVPD   Y4, percent, percent; \
	VROUNDPD FLOOR, percent, percent; \
	VANDPD   has, percent, percent

// func percentWide(totals []float64, loads *[2]Load, factor float64)
TEXT ·percentWide(SB), NOSPLIT, $0-40
	MOVQ         totals_base+0(FP), DI
	MOVQ         totals_len+8(FP), CX
	MOVQ         loads+24(FP), SI
	VBROADCASTSD factor+32(FP), FACTOR
	BEGIN

nodes:
	PERCENT(0, Y0, Y2, first)
	PERCENT(1, Y1, Y3, second)
	VADDPD    Y1, Y0, Y0
	VANDPD    Y3, Y2, Y2
	VBLENDVPD Y2, HALF, ONE, Y2
	VMULPD    Y2, Y0, Y0
	VROUNDPD  FLOOR, Y0, Y0
	END(Y0, nodes)

#define FRACTION(n, fraction, has) \
	READ(SI, n, fraction, Y6, has); \
	VDIVPD Y6, fraction, fraction; \
	VMINPD ONE, fraction, fraction

// PAIR leaves in a the deviation of a and b, or 0 where there is no pair.
#define PAIR(a, b, paired) \
	VSUBPD b, a, a; \
	VMULPD HALF, a, a; \
	VANDPD UNSIGNED, a, a; \
	VANDPD paired, a, a

#define BALANCE(deviation) \
	VSUBPD   deviation, ONE, deviation; \
	VMULPD   HUNDRED, deviation, deviation; \
	VROUNDPD FLOOR, deviation, deviation

// func balance2Wide(totals []float64, loads *[2]Load, factor float64)
TEXT ·balance2Wide(SB), NOSPLIT, $0-40
	MOVQ         totals_base+0(FP), DI
	MOVQ         totals_len+8(FP), CX
	MOVQ         loads+24(FP), SI
	VBROADCASTSD factor+32(FP), FACTOR
	BEGIN

nodes:
	FRACTION(0, Y0, Y3)
	FRACTION(1, Y1, Y4)
	VANDPD Y4, Y3, Y3
	PAIR(Y0, Y1, Y3)
	BALANCE(Y0)
	END(Y0, nodes)

// func balance3Wide(totals []float64, loads *[3]Load, factor float64)
TEXT ·balance3Wide(SB), NOSPLIT, $0-40
	MOVQ         totals_base+0(FP), DI
	MOVQ         totals_len+8(FP), CX
	MOVQ         loads+24(FP), SI
	VBROADCASTSD factor+32(FP), FACTOR
	BEGIN
	VBROADCASTSD constants<>+24(SB), Y9
	VDIVPD       Y9, ONE, Y8

nodes:
	FRACTION(0, Y0, Y3)
	FRACTION(1, Y1, Y4)
	FRACTION(2, Y2, Y5)

	// Y6 is for a node that lacks a resource: the third stands in for it.
	VBLENDVPD Y3, Y0, Y2, Y6
	VBLENDVPD Y4, Y1, Y2, Y7
	VSUBPD    Y7, Y6, Y6
	VORPD     Y4, Y3, Y7
	VANDPD    Y4, Y3, Y3
	VANDPD    Y5, Y7, Y7
	VORPD     Y3, Y7, Y7 // has at least two
	VANDPD    Y5, Y3, Y3 // has all three
	PAIR(Y6, ZERO, Y7)

	VADDPD  Y1, Y0, Y4
	VADDPD  Y2, Y4, Y4
	DIVIDE(Y4, Y9, Y8, Y5)
	VSUBPD  Y4, Y0, Y0
	VSUBPD  Y4, Y1, Y1
	VSUBPD  Y4, Y2, Y2
	VMULPD  Y0, Y0, Y0
	VMULPD  Y1, Y1, Y1
	VMULPD  Y2, Y2, Y2
	VADDPD  Y1, Y0, Y0
	VADDPD  Y2, Y0, Y0
	DIVIDE(Y0, Y9, Y8, Y5)
	VSQRTPD Y0, Y0

	VBLENDVPD Y3, Y0, Y6, Y0
	BALANCE(Y0)
	END(Y0, nodes)
