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

// skipWide returns how many values come before the first that is wanted.
// func skipWide(values []float64, wanted float64) int
TEXT ·skipWide(SB), NOSPLIT, $0-40
	MOVQ         values_base+0(FP), DI
	MOVQ         values_len+8(FP), CX
	VBROADCASTSD wanted+24(FP), Y0
	XORQ         AX, AX

loop:
	VCMPPD    $2, (DI)(AX*8), Y0, Y1 // wanted ≤ value
	VMOVMSKPD Y1, DX
	TESTL     DX, DX
	JNE       found
	NEXT(loop)
	JMP       done

found:
	BSFL DX, DX
	ADDQ DX, AX

done:
	VZEROUPPER
	MOVQ AX, ret+32(FP)
	RET

// func fillWide(values []float64, to float64)
TEXT ·fillWide(SB), NOSPLIT, $0-32
	MOVQ         values_base+0(FP), DI
	MOVQ         values_len+8(FP), CX
	VBROADCASTSD to+24(FP), Y0
	XORQ         AX, AX

loop:
	VMOVUPD Y0, (DI)(AX*8)
	NEXT(loop)
	VZEROUPPER
	RET

// func addWide(values, others []float64)
TEXT ·addWide(SB), NOSPLIT, $0-48
	MOVQ values_base+0(FP), DI
	MOVQ values_len+8(FP), CX
	MOVQ others_base+24(FP), SI
	XORQ AX, AX

loop:
	VMOVUPD (DI)(AX*8), Y0
	VADDPD  (SI)(AX*8), Y0, Y0
	VMOVUPD Y0, (DI)(AX*8)
	NEXT(loop)
	VZEROUPPER
	RET

// func excludeWide(values, room []float64, need float64)
TEXT ·excludeWide(SB), NOSPLIT, $0-56
	MOVQ         values_base+0(FP), DI
	MOVQ         values_len+8(FP), CX
	MOVQ         room_base+24(FP), SI
	VBROADCASTSD need+48(FP), Y0
	VPCMPEQQ     Y1, Y1, Y1
	VPSLLQ       $52, Y1, Y1          // −Inf
	XORQ         AX, AX

loop:
	VCMPPD    $14, (SI)(AX*8), Y0, Y2 // need > room
	VMOVUPD   (DI)(AX*8), Y3
	VBLENDVPD Y2, Y1, Y3, Y3
	VMOVUPD   Y3, (DI)(AX*8)
	NEXT(loop)
	VZEROUPPER
	RET
