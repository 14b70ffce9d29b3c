file(GLOB kernel_sources CONFIGURE_DEPENDS */*.cu)
file(GLOB hopper_sources CONFIGURE_DEPENDS gemm/sm90a/*.cu)
add_library(dlu_kernels STATIC ${kernel_sources} $<TARGET_OBJECTS:dlu_hopper_kernels>)

# These use instructions that no earlier or later GPU has, and are launched on no other.
add_library(dlu_hopper_kernels OBJECT ${hopper_sources})
set_target_properties(dlu_hopper_kernels PROPERTIES CUDA_ARCHITECTURES OFF)
target_compile_options(dlu_hopper_kernels PRIVATE -gencode=arch=compute_90a,code=sm_90a)

set_target_properties(dlu_kernels dlu_hopper_kernels PROPERTIES
  INCLUDE_DIRECTORIES "${PROJECT_SOURCE_DIR};${PROJECT_SOURCE_DIR}/src;${PROJECT_SOURCE_DIR}/include"
  CUDA_STANDARD 17 CUDA_VISIBILITY_PRESET hidden)

# Code for several GPUs is compressed. A first call pays to unpack it, so it takes the quick mode, which was the only one
# before CUDA 12.8.
set(machine_code ${CMAKE_CUDA_ARCHITECTURES})
list(FILTER machine_code EXCLUDE REGEX virtual)
if(machine_code MATCHES ";|^all")
  target_compile_options(dlu_kernels PRIVATE -Xfatbin=-compress-all
                         $<$<VERSION_GREATER_EQUAL:${CMAKE_CUDA_COMPILER_VERSION},12.8>:--compress-mode=speed>)
endif()
