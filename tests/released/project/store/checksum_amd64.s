TEXT ·checksum(SB),0,$0
	RET
