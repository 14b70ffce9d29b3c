file(GLOB kernel_sources CONFIGURE_DEPENDS *.cu batched/*.cu)
add_library(dlu_kernels STATIC ${kernel_sources})
target_include_directories(dlu_kernels PRIVATE ../include)
set_target_properties(dlu_kernels PROPERTIES CUDA_STANDARD 17 CUDA_VISIBILITY_PRESET hidden)
