//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define V0 Z0
#define V1 Z1
#define V2 Z2
#define V3 Z3
#define V4 Z4
#define V5 Z5
#define V6 Z6
#define V7 Z7
#define V8 Z8
#define V9 Z9

#define SCALAR     Z10
#define ONE        Z11
#define HALF       Z12
#define HUNDRED    Z13
#define WEIGHTS    Z14
#define PER_WEIGHT Z15

#define HALF_BYTES 64
#define ROUND      VRNDSCALEPD
#define AT_MOST    $2

// K1 and K2 keep the rows that meet every need.
#define BEGIN_NEEDS \
	KXNORB K0, K0, K1; \
	KXNORB K0, K0, K2

#define NEED \
	VCMPPD AT_MOST, (R8), SCALAR, K1, K1; \
	VCMPPD AT_MOST, 64(R8), SCALAR, K2, K2

#define RULE_OUT \
	VBLENDMPD SCALAR, V2, K1, V0; \
	VBLENDMPD SCALAR, V2, K2, V5

#define NEXT LEAQ (SI)(R10*8), SI

// func runWider(p *Program, rows []float64, steps [2]int, totals []float64, weights *[2]float64)
TEXT ·runWider(SB), NOSPLIT, $0-80
	MOVQ p+0(FP), AX
	MOVQ rows_base+8(FP), SI
	MOVQ steps_0+32(FP), R10
	MOVQ steps_1+40(FP), R11
	MOVQ totals_base+48(FP), DI
	MOVQ totals_len+56(FP), CX
	MOVQ weights+72(FP), R12

#include "program_amd64.h"
