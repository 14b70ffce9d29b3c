# All but the implementation of gpu.h. It has no CUDA include path, and the tests link it to their simulator.
file(GLOB core_sources CONFIGURE_DEPENDS base/*.c tuning/*.c cpu/*.c gpu/aligned_gemm.c lu/*.c runtime/*.c drivers/*.c api/*.c)
add_library(dlu_core OBJECT ${core_sources})
set_source_files_properties(cpu/leaf.c cpu/passes.c PROPERTIES COMPILE_OPTIONS "-fopenmp-simd;-ffp-contract=fast")
# For vector square roots and selections. gcc would also turn short copies into slow string instructions.
set_property(SOURCE cpu/passes.c APPEND PROPERTY COMPILE_OPTIONS -fno-math-errno -fno-trapping-math
             $<$<C_COMPILER_ID:GNU>:-fno-tree-loop-distribute-patterns>)
target_include_directories(dlu_core PUBLIC . ../include)
target_compile_definitions(dlu_core PRIVATE _GNU_SOURCE DLU_VERSION_STRING="${PROJECT_VERSION}")
find_package(Threads REQUIRED)
target_link_libraries(dlu_core PUBLIC Threads::Threads m ${CMAKE_DL_LIBS})

# cpu/blas.c loads the BLAS at run time, so it is told what the linker would have recorded.
execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${blas_file} OUTPUT_VARIABLE blas_headers COMMAND_ERROR_IS_FATAL ANY)
if(NOT blas_headers MATCHES "SONAME +([^\n]+)")
  message(FATAL_ERROR "libdlu needs its BLAS as a shared library, but found ${blas_file}")
endif()
set(blas_soname ${CMAKE_MATCH_1})
cmake_path(REPLACE_FILENAME blas_file ${blas_soname} OUTPUT_VARIABLE blas_path)
string(REGEX MATCHALL "NEEDED +[^\n]+" blas_dependencies "${blas_headers}")
list(TRANSFORM blas_dependencies REPLACE "NEEDED +(.+)" "\"\\1\"")
list(JOIN blas_dependencies , blas_dependencies)
set_property(SOURCE cpu/blas.c PROPERTY COMPILE_DEFINITIONS BLAS_PATH="${blas_path}" BLAS_SONAME="${blas_soname}"
                                                            BLAS_DEPENDENCIES=${blas_dependencies})
target_include_directories(dlu_core SYSTEM PRIVATE ${openblas_INCLUDE_DIRS})

add_library(dlu SHARED)
add_library(dlu::dlu ALIAS dlu)
target_link_libraries(dlu PRIVATE dlu_core)
target_include_directories(dlu PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                      $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_options(dlu PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/dlu.map)
target_link_options(dlu PRIVATE LINKER:-z,nodelete) # so that it loads its BLAS only once
set_target_properties(dlu PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
                                     LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/dlu.map)

if(DLU_HAS_CUDA)
  add_subdirectory(../kernels ../kernels)
  file(GLOB gpu_sources CONFIGURE_DEPENDS gpu/cuda/*.c)
  target_include_directories(dlu PRIVATE ..)
  target_link_libraries(dlu PRIVATE dlu_kernels CUDA::cudart_static)
  # gpu/cuda/load_cublas.c loads cuBLAS at run time.
  target_include_directories(dlu SYSTEM PRIVATE $<TARGET_PROPERTY:CUDA::cublas,INTERFACE_INCLUDE_DIRECTORIES>)
  cmake_path(GET CUDA_cublas_LIBRARY PARENT_PATH cublas_folder)
  set_property(SOURCE gpu/cuda/load_cublas.c PROPERTY COMPILE_DEFINITIONS CUBLAS_FOLDER="${cublas_folder}")
else()
  set(gpu_sources gpu/none.c)
endif()
target_sources(dlu PRIVATE ${gpu_sources})

install(TARGETS dlu EXPORT dlu)
install(FILES ../include/dlu.h TYPE INCLUDE)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(dlu-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT dlu NAMESPACE dlu:: FILE dlu-config.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/dlu)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/dlu-config-version.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/dlu)

# Relative paths, since `cmake --install --prefix` may choose another place.
file(RELATIVE_PATH includedir_from_pc ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(dlu.pc.in dlu.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/dlu.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
