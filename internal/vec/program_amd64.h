// This is the body of runWide and of runWider, which define the registers, HALF_BYTES, ROUND,
// the steps that rule nodes out, and NEXT.
//
// AX points to the program, SI to the rows in hand, DI to their totals and BX to a measure's
// loads. Each step is done for two registers' worth of rows, which hides its latency:
// V0 to V4 serve the first half and V5 to V9 the second.

// BOTH calls a step with its half's offset, total, three values and a temporary.
// ON calls it with one of those values, for the load that READ has pointed to.
#define BOTH(step)         step(0, V0, V1, V2, V3, V4); step(HALF_BYTES, V5, V6, V7, V8, V9)
#define ON(step, low, high) step(0, low, V4); step(HALF_BYTES, high, V9)

#define FLOOR $9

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
	VADDPD       HALF_BYTES(R8), SCALAR, high

#define CAPACITY(at)   at(R9)
#define RECIPROCAL(at) (128+at)(R9)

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
	ROUND       FLOOR, x, x

#define PERCENT_FREE(at, x, t) \
	VMINPD       CAPACITY(at), x, x; \
	VSUBPD       CAPACITY(at), x, x; \
	VFNMADD213PD HALF, HUNDRED, x; \
	VMULPD       RECIPROCAL(at), x, x; \
	ROUND        FLOOR, x, x

#define FRACTION(at, x, t) \
	VMINPD CAPACITY(at), x, x; \
	DIVIDE(x, CAPACITY(at), RECIPROCAL(at), t)

#define LEFT(at, x, t) \
	VMOVUPD CAPACITY(at), t; \
	VSUBPD  x, t, x

#define MEAN(at, total, a, b, c, t) \
	VADDPD   b, a, a; \
	VMULPD   HALF, a, a; \
	ROUND    FLOOR, a, a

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
	ROUND    FLOOR, a, a

#define WEIGH(at, total, a, b, c, t) \
	VMULPD SCALAR, b, b; \
	DIVIDE(b, CAPACITY(at), RECIPROCAL(at), t); \
	VADDPD b, a, a

#define CLEAR(at, total, a, b, c, t)    VXORPD a, a, a
#define AVERAGE(at, total, a, b, c, t)  DIVIDE(a, WEIGHTS, PER_WEIGHT, t)
#define SCORE(at, total, a, b, c, t)    VMULPD SCALAR, a, a; VADDPD a, total, total
#define STORE(at, total, a, b, c, t)    VMOVUPD total, at(DI)

#define ADD(measure) \
	VBROADCASTSD (measure+Measure_Factor)(AX), SCALAR; \
	BOTH(SCORE)

#define PERCENTS(measure, step) \
	READ(0, V1, V6); \
	ON(step, V1, V6); \
	READ(1, V2, V7); \
	ON(step, V2, V7); \
	BOTH(MEAN); \
	ADD(measure)

	VBROADCASTSD ·constants+0(SB), ONE
	VBROADCASTSD ·constants+8(SB), HALF
	VBROADCASTSD ·constants+16(SB), HUNDRED

block:
	BEGIN_NEEDS
	MOVQ  Program_Needs(AX), BX
	MOVQ  (Program_Needs+8)(AX), DX
	TESTQ DX, DX
	JEQ   base

need:
	MOVQ         Need_Room(BX), R8
	LEAQ         (SI)(R8*8), R8
	VBROADCASTSD Need_Amount(BX), SCALAR
	NEED
	ADDQ         $Need__size, BX
	DECQ         DX
	JNE          need

base:
	VBROADCASTSD Program_Base(AX), SCALAR
	VBROADCASTSD ·constants+40(SB), V2
	RULE_OUT

	LOADS(Program_Free, used)
	PERCENTS(Program_Free, PERCENT_FREE)

used:
	LOADS(Program_Used, balance)
	PERCENTS(Program_Used, PERCENT_USED)

balance:
	LOADS(Program_Balance, fullness)
	READ(0, V1, V6)
	ON(FRACTION, V1, V6)
	READ(1, V2, V7)
	ON(FRACTION, V2, V7)
	CMPQ         DX, $2
	JNE          three
	VBROADCASTSD ·constants+48(SB), SCALAR
	BOTH(DEVIATION_OF_TWO)

deviation:
	BOTH(BALANCE)
	ADD(Program_Balance)

fullness:
	LOADS(Program_Fullness, store)
	BOTH(CLEAR)

load:
	READ(0, V2, V7)
	CMPB Load_Free(BX), $0
	JNE  left

weigh:
	VBROADCASTSD Load_Weight(BX), SCALAR
	BOTH(WEIGH)
	ADDQ         $Load__size, BX
	DECQ         DX
	JNE          load
	VBROADCASTSD (R12), WEIGHTS
	VBROADCASTSD 8(R12), PER_WEIGHT
	BOTH(AVERAGE)
	ADD(Program_Fullness)

store:
	BOTH(STORE)
	NEXT
	ADDQ $(2*HALF_BYTES), DI
	SUBQ $(HALF_BYTES/4), CX
	JGT  block
	VZEROUPPER
	RET

left:
	ON(LEFT, V2, V7)
	JMP weigh

three:
	READ(2, V3, V8)
	ON(FRACTION, V3, V8)
	VBROADCASTSD ·constants+24(SB), WEIGHTS
	VBROADCASTSD ·constants+32(SB), PER_WEIGHT
	BOTH(DEVIATION_OF_THREE)
	JMP          deviation
