//go:build !purego

#include "textflag.h"

// In each loop, DI points to the values, CX is their number and AX the index.

#define NEXT(loop) \
	ADDQ $4, AX; \
	CMPQ AX, CX; \
	JLT  loop

// func maxWide(values []float64) float64
TEXT ·maxWide(SB), NOSPLIT, $0-32
	MOVQ    values_base+0(FP), DI
	MOVQ    values_len+8(FP), CX
	VMOVUPD (DI), Y0
	VMOVAPD Y0, Y1
	VMOVAPD Y0, Y2
	VMOVAPD Y0, Y3
	MOVQ    CX, DX
	ANDQ    $-16, DX
	XORQ    AX, AX
	CMPQ    DX, $0
	JEQ     fours

	// Four maxima at once hide the instruction's latency.
sixteens:
	VMAXPD (DI)(AX*8), Y0, Y0
	VMAXPD 32(DI)(AX*8), Y1, Y1
	VMAXPD 64(DI)(AX*8), Y2, Y2
	VMAXPD 96(DI)(AX*8), Y3, Y3
	ADDQ   $16, AX
	CMPQ   AX, DX
	JLT    sixteens
	CMPQ   AX, CX
	JEQ    reduce

fours:
	VMAXPD (DI)(AX*8), Y0, Y0
	NEXT(fours)

reduce:
	VMAXPD       Y1, Y0, Y0
	VMAXPD       Y3, Y2, Y2
	VMAXPD       Y2, Y0, Y0
	VEXTRACTF128 $1, Y0, X1
	VMAXPD       X1, X0, X0
	VUNPCKHPD    X0, X0, X1
	VMAXSD       X1, X0, X0
	VZEROUPPER
	MOVSD        X0, ret+24(FP)
	RET

// For each mask of four bits, set has the places of those that are 1, a byte each.
DATA set<>+0(SB)/4, $0x00000000
DATA set<>+4(SB)/4, $0x00000000
DATA set<>+8(SB)/4, $0x00000001
DATA set<>+12(SB)/4, $0x00000100
DATA set<>+16(SB)/4, $0x00000002
DATA set<>+20(SB)/4, $0x00000200
DATA set<>+24(SB)/4, $0x00000201
DATA set<>+28(SB)/4, $0x00020100
DATA set<>+32(SB)/4, $0x00000003
DATA set<>+36(SB)/4, $0x00000300
DATA set<>+40(SB)/4, $0x00000301
DATA set<>+44(SB)/4, $0x00030100
DATA set<>+48(SB)/4, $0x00000302
DATA set<>+52(SB)/4, $0x00030200
DATA set<>+56(SB)/4, $0x00030201
DATA set<>+60(SB)/4, $0x03020100
GLOBL set<>(SB), RODATA|NOPTR, $64

// It writes four places each time and keeps as many as were wanted, so it never branches on a value.
// func reachingWide(places []int32, first int, values []float64, wanted float64) int
TEXT ·reachingWide(SB), NOSPLIT, $0-72
	MOVQ         places_base+0(FP), SI
	MOVQ         first+24(FP), AX
	MOVQ         values_base+32(FP), DI
	MOVQ         values_len+40(FP), CX
	VBROADCASTSD wanted+56(FP), Y0
	VMOVD        AX, X1
	VPBROADCASTD X1, X1                // the place of the first of the four
	VPCMPEQD     X2, X2, X2
	VPSLLD       $2, X2, X2            // −4
	LEAQ         set<>(SB), R8
	XORQ         AX, AX
	XORQ         BX, BX

loop:
	VCMPPD    $2, (DI)(AX*8), Y0, Y3 // wanted ≤ value
	VMOVMSKPD Y3, DX
	VPMOVZXBD (R8)(DX*4), X3
	VPADDD    X1, X3, X3
	VMOVDQU   X3, (SI)(BX*4)
	POPCNTL   DX, DX
	ADDQ      DX, BX
	VPSUBD    X2, X1, X1
	NEXT(loop)
	VZEROUPPER
	MOVQ      BX, ret+64(FP)
	RET

#define COUNT(at) \
	VCMPPD    $1, at(DI)(AX*8), Y0, Y1; \
	VMOVMSKPD Y1, R8; \
	POPCNTL   R8, R8; \
	SUBQ      R8, DX

// func skipWide(values []float64, n int) (at, left int)
TEXT ·skipWide(SB), NOSPLIT, $0-48
	MOVQ         values_base+0(FP), DI
	MOVQ         values_len+8(FP), CX
	MOVQ         n+24(FP), BX
	VBROADCASTSD ·constants+40(SB), Y0 // −Inf
	MOVQ         BX, DX
	XORQ         AX, AX

sixteens:
	COUNT(0)
	COUNT(32)
	COUNT(64)
	COUNT(96)
	JLT  done
	MOVQ DX, BX
	ADDQ $16, AX
	CMPQ AX, CX
	JLT  sixteens

done:
	VZEROUPPER
	MOVQ AX, at+32(FP)
	MOVQ BX, left+40(FP)
	RET
