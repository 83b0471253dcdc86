// The counter is used after its buffer, yet must be declared before it.
//@ run: -fspv-reflect
//@ dxc differs: it declares the counter second, which does not validate
//@ has: OpVariable counter.var.queue Binding=1
//@ has: OpExtension SPV_GOOGLE_hlsl_functionality1
RWStructuredBuffer<uint> queue;
[numthreads(1, 1, 1)] void main(uint id : SV_GroupIndex) {
    queue[0] = id;
    queue[queue.IncrementCounter()] = id;
}
