# All that stands above gpu.h. It has no CUDA include path, and the tests link it to their simulator.
add_library(dlu_core OBJECT api.c call.c cpu.c failure.c getrf.c getrs.c handle.c plan.c tuning.c workspace.c)
target_include_directories(dlu_core PUBLIC . ../include)
target_compile_definitions(dlu_core PRIVATE DLU_VERSION_STRING="${PROJECT_VERSION}")
target_link_libraries(dlu_core PUBLIC PkgConfig::cpu_blas m)

add_library(dlu SHARED)
add_library(dlu::dlu ALIAS dlu)
target_link_libraries(dlu PRIVATE dlu_core)
target_include_directories(dlu PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                      $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(dlu PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

if(DLU_HAS_CUDA AND EXISTS ${PROJECT_SOURCE_DIR}/kernels/CMakeLists.txt)
  add_subdirectory(../kernels ../kernels)
  target_sources(dlu PRIVATE cuda/device.c cuda/operations.c)
  target_link_libraries(dlu PRIVATE dlu_kernels CUDA::cublas CUDA::cudart_static ${CMAKE_DL_LIBS})
else()
  target_sources(dlu PRIVATE no_gpu.c)
endif()
