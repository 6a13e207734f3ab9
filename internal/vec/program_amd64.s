//go:build !purego

#include "go_asm.h"
#include "textflag.h"

DATA ·constants+0(SB)/8, $1.0
DATA ·constants+8(SB)/8, $0.5
DATA ·constants+16(SB)/8, $100.0
DATA ·constants+24(SB)/8, $3.0
DATA ·constants+32(SB)/8, $0x3fd5555555555555 // 1 ÷ 3
DATA ·constants+40(SB)/8, $0xfff0000000000000 // −Inf
DATA ·constants+48(SB)/8, $0x7fffffffffffffff // every bit but the sign
GLOBL ·constants(SB), RODATA|NOPTR, $56

#define V0 Y0
#define V1 Y1
#define V2 Y2
#define V3 Y3
#define V4 Y4
#define V5 Y5
#define V6 Y6
#define V7 Y7
#define V8 Y8
#define V9 Y9

#define SCALAR     Y10
#define ONE        Y11
#define HALF       Y12
#define HUNDRED    Y13
#define WEIGHTS    Y14
#define PER_WEIGHT Y15

#define HALF_BYTES 32
#define ROUND      VROUNDPD
#define GREATER    $14

// V1 and V6 collect the rows that fall short.
#define SHORT(at, total, a, b, c, t) \
	VCMPPD GREATER, at(R8), SCALAR, t; \
	VORPD  t, a, a

#define BLEND(at, total, a, b, c, t) VBLENDVPD a, V2, SCALAR, total

#define BEGIN_NEEDS BOTH(CLEAR)
#define NEED        BOTH(SHORT)
#define RULE_OUT    BOTH(BLEND)

// It takes half a block at a time, so the steps alternate.
#define NEXT \
	LEAQ  (SI)(R10*8), SI; \
	XCHGQ R10, R11

// func runWide(p *Program, rows []float64, steps [2]int, totals []float64, weights *[2]float64)
TEXT ·runWide(SB), NOSPLIT, $0-80
	MOVQ p+0(FP), AX
	MOVQ rows_base+8(FP), SI
	MOVQ steps_0+32(FP), R10
	MOVQ steps_1+40(FP), R11
	MOVQ totals_base+48(FP), DI
	MOVQ totals_len+56(FP), CX
	MOVQ weights+72(FP), R12

#include "program_amd64.h"
