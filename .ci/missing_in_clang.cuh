// What nvcc declares and clang does not, for clang-tidy.
__device__ void __stcs(float *, float);
__device__ void __stcs(uint4 *, uint4);
