//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// AX points to the program, SI to the block, DI to its totals and BX to a measure's
// loads. Each step is done for both halves of the block, which hides its latency:
// Y0 to Y4 serve the first and Y5 to Y9 the second.

#define SCALAR     Y10
#define ONE        Y11
#define HALF       Y12
#define HUNDRED    Y13
#define WEIGHTS    Y14
#define PER_WEIGHT Y15

// BOTH calls a step with its half's offset, total, three values and a temporary.
// ON calls it with one of those values, for the load that READ has pointed to.
#define BOTH(step)         step(0, Y0, Y1, Y2, Y3, Y4); step(32, Y5, Y6, Y7, Y8, Y9)
#define ON(step, low, high) step(0, low, Y4); step(32, high, Y9)

#define GREATER $14
#define FLOOR   $9

DATA constants<>+0(SB)/8, $1.0
DATA constants<>+8(SB)/8, $0.5
DATA constants<>+16(SB)/8, $100.0
DATA constants<>+24(SB)/8, $3.0
DATA constants<>+32(SB)/8, $0x3fd5555555555555 // 1 ÷ 3
DATA constants<>+40(SB)/8, $0xfff0000000000000 // −Inf
DATA constants<>+48(SB)/8, $0x7fffffffffffffff // every bit but the sign
GLOBL constants<>(SB), RODATA|NOPTR, $56

// LOADS points BX to a measure's loads and counts them in DX, or skips it if it has none.
#define LOADS(measure, skip) \
	MOVQ  (measure+Measure_Loads+8)(AX), DX; \
	TESTQ DX, DX; \
	JEQ   skip; \
	MOVQ  (measure+Measure_Loads)(AX), BX

// READ gets the nth load's used + request, and points R9 to its capacity.
#define READ(n, low, high) \
	MOVQ         (n*Load__size+Load_Used)(BX), R8; \
	MOVQ         (n*Load__size+Load_Capacity)(BX), R9; \
	LEAQ         (SI)(R8*8), R8; \
	LEAQ         (SI)(R9*8), R9; \
	VBROADCASTSD (n*Load__size+Load_Request)(BX), SCALAR; \
	VADDPD       (R8), SCALAR, low; \
	VADDPD       32(R8), SCALAR, high

#define CAPACITY(at)   at(R9)
#define RECIPROCAL(at) (64+at)(R9)

// DIVIDE gives x ÷ divisor, correctly rounded, from the divisor's reciprocal: an
// estimate, its exact remainder and one correction (Markstein's method).
#define DIVIDE(x, divisor, reciprocal, estimate) \
	VMULPD       reciprocal, x, estimate; \
	VFNMADD231PD divisor, estimate, x; \
	VFMADD132PD  reciprocal, estimate, x

// These give ⌊100 × part ÷ capacity⌋. The added half keeps the product further from
// a whole number than the reciprocal's error can carry it.
#define PERCENT_USED(at, x, t) \
	VMINPD      CAPACITY(at), x, x; \
	VFMADD213PD HALF, HUNDRED, x; \
	VMULPD      RECIPROCAL(at), x, x; \
	VROUNDPD    FLOOR, x, x

#define PERCENT_FREE(at, x, t) \
	VMINPD       CAPACITY(at), x, x; \
	VSUBPD       CAPACITY(at), x, x; \
	VFNMADD213PD HALF, HUNDRED, x; \
	VMULPD       RECIPROCAL(at), x, x; \
	VROUNDPD     FLOOR, x, x

#define FRACTION(at, x, t) \
	VMINPD CAPACITY(at), x, x; \
	DIVIDE(x, CAPACITY(at), RECIPROCAL(at), t)

#define LEFT(at, x, t) \
	VMOVUPD CAPACITY(at), t; \
	VSUBPD  x, t, x

#define SHORT(at, total, a, b, c, t) \
	VCMPPD GREATER, at(R8), SCALAR, t; \
	VORPD  t, a, a

#define MEAN(at, total, a, b, c, t) \
	VADDPD   b, a, a; \
	VMULPD   HALF, a, a; \
	VROUNDPD FLOOR, a, a

#define DEVIATION_OF_TWO(at, total, a, b, c, t) \
	VSUBPD b, a, a; \
	VMULPD HALF, a, a; \
	VANDPD SCALAR, a, a

// It has 3 in WEIGHTS and 1 ÷ 3 in PER_WEIGHT.
#define DEVIATION_OF_THREE(at, total, a, b, c, t) \
	VADDPD  b, a, SCALAR; \
	VADDPD  c, SCALAR, SCALAR; \
	DIVIDE(SCALAR, WEIGHTS, PER_WEIGHT, t); \
	VSUBPD  SCALAR, a, a; \
	VSUBPD  SCALAR, b, b; \
	VSUBPD  SCALAR, c, c; \
	VMULPD  a, a, a; \
	VMULPD  b, b, b; \
	VMULPD  c, c, c; \
	VADDPD  b, a, a; \
	VADDPD  c, a, a; \
	DIVIDE(a, WEIGHTS, PER_WEIGHT, t); \
	VSQRTPD a, a

#define BALANCE(at, total, a, b, c, t) \
	VSUBPD   a, ONE, a; \
	VMULPD   HUNDRED, a, a; \
	VROUNDPD FLOOR, a, a

#define WEIGH(at, total, a, b, c, t) \
	VMULPD SCALAR, b, b; \
	DIVIDE(b, CAPACITY(at), RECIPROCAL(at), t); \
	VADDPD b, a, a

#define CLEAR(at, total, a, b, c, t)    VXORPD a, a, a
#define RULE_OUT(at, total, a, b, c, t) VBLENDVPD a, Y2, SCALAR, total
#define AVERAGE(at, total, a, b, c, t)  DIVIDE(a, WEIGHTS, PER_WEIGHT, t)
#define SCORE(at, total, a, b, c, t)    VMULPD SCALAR, a, a; VADDPD a, total, total
#define STORE(at, total, a, b, c, t)    VMOVUPD total, at(DI)

#define ADD(measure) \
	VBROADCASTSD (measure+Measure_Factor)(AX), SCALAR; \
	BOTH(SCORE)

#define PERCENTS(measure, step) \
	READ(0, Y1, Y6); \
	ON(step, Y1, Y6); \
	READ(1, Y2, Y7); \
	ON(step, Y2, Y7); \
	BOTH(MEAN); \
	ADD(measure)

// func runWide(p *Program, blocks []float64, stride int, totals []float64, weights, perWeight float64)
TEXT ·runWide(SB), NOSPLIT, $0-80
	MOVQ         p+0(FP), AX
	MOVQ         blocks_base+8(FP), SI
	MOVQ         stride+32(FP), R10
	MOVQ         totals_base+40(FP), DI
	MOVQ         totals_len+48(FP), CX
	VBROADCASTSD constants<>+0(SB), ONE
	VBROADCASTSD constants<>+8(SB), HALF
	VBROADCASTSD constants<>+16(SB), HUNDRED

block:
	BOTH(CLEAR)
	MOVQ  Program_Needs(AX), BX
	MOVQ  (Program_Needs+8)(AX), DX
	TESTQ DX, DX
	JEQ   base

need:
	MOVQ         Need_Room(BX), R8
	LEAQ         (SI)(R8*8), R8
	VBROADCASTSD Need_Amount(BX), SCALAR
	BOTH(SHORT)
	ADDQ         $Need__size, BX
	DECQ         DX
	JNE          need

base:
	VBROADCASTSD Program_Base(AX), SCALAR
	VBROADCASTSD constants<>+40(SB), Y2
	BOTH(RULE_OUT)

	LOADS(Program_Free, used)
	PERCENTS(Program_Free, PERCENT_FREE)

used:
	LOADS(Program_Used, balance)
	PERCENTS(Program_Used, PERCENT_USED)

balance:
	LOADS(Program_Balance, fullness)
	READ(0, Y1, Y6)
	ON(FRACTION, Y1, Y6)
	READ(1, Y2, Y7)
	ON(FRACTION, Y2, Y7)
	CMPQ         DX, $2
	JNE          three
	VBROADCASTSD constants<>+48(SB), SCALAR
	BOTH(DEVIATION_OF_TWO)

deviation:
	BOTH(BALANCE)
	ADD(Program_Balance)

fullness:
	LOADS(Program_Fullness, store)
	BOTH(CLEAR)

load:
	READ(0, Y2, Y7)
	CMPB Load_Free(BX), $0
	JNE  left

weigh:
	VBROADCASTSD Load_Weight(BX), SCALAR
	BOTH(WEIGH)
	ADDQ         $Load__size, BX
	DECQ         DX
	JNE          load
	VBROADCASTSD weights+64(FP), WEIGHTS
	VBROADCASTSD perWeight+72(FP), PER_WEIGHT
	BOTH(AVERAGE)
	ADD(Program_Fullness)

store:
	BOTH(STORE)
	LEAQ (SI)(R10*8), SI
	ADDQ $64, DI
	SUBQ $8, CX
	JGT  block
	VZEROUPPER
	RET

left:
	ON(LEFT, Y2, Y7)
	JMP weigh

three:
	READ(2, Y3, Y8)
	ON(FRACTION, Y3, Y8)
	VBROADCASTSD constants<>+24(SB), WEIGHTS
	VBROADCASTSD constants<>+32(SB), PER_WEIGHT
	BOTH(DEVIATION_OF_THREE)
	JMP          deviation
