// Rule 50: depth outputs declare their modes.
//@ has: OpExecutionMode DepthReplacing
//@ out depth: 0.25 0.75 0.25 0.75
//@ run: -T ps_6_0 -DDEPTH=SV_Depth
//@ run: -T ps_6_0 -DDEPTH=SV_DepthGreaterEqual
//@ has: OpExecutionMode DepthGreater
//@ run: -T ps_6_0 -DDEPTH=SV_DepthLessEqual
//@ has: OpExecutionMode DepthLess
float main(noperspective centroid float4 position : SV_Position) : DEPTH { return position.x / 2; }
