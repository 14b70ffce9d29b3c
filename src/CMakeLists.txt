# All but the implementation of gpu.h. It has no CUDA include path, and the tests link it to their simulator.
file(GLOB core_sources CONFIGURE_DEPENDS base/*.c tuning/*.c cpu/*.c gpu/aligned_gemm.c lu/*.c runtime/*.c drivers/*.c api/*.c)
add_library(dlu_core OBJECT ${core_sources})
set_source_files_properties(cpu/leaf.c cpu/passes.c cpu/solve.c PROPERTIES COMPILE_OPTIONS "-fopenmp-simd;-ffp-contract=fast")
set_source_files_properties(cpu/plain.c PROPERTIES COMPILE_OPTIONS "-fopenmp-simd;-falign-loops=32")
# For vector square roots and selections. gcc would also turn short copies into slow string instructions.
set_property(SOURCE cpu/passes.c APPEND PROPERTY COMPILE_OPTIONS -fno-math-errno -fno-trapping-math
             $<$<C_COMPILER_ID:GNU>:-fno-tree-loop-distribute-patterns>)
target_include_directories(dlu_core PUBLIC . ../include)
target_compile_definitions(dlu_core PRIVATE _GNU_SOURCE DLU_VERSION_STRING="${PROJECT_VERSION}")
find_package(Threads REQUIRED)
target_link_libraries(dlu_core PUBLIC Threads::Threads m ${CMAKE_DL_LIBS})
set_property(SOURCE cpu/blas.c PROPERTY COMPILE_DEFINITIONS BLAS_PATH="${blas_folder}/${blas_soname}"
             BLAS_SONAME="${blas_soname}" BLAS_DEPENDENCIES=${blas_dependencies})

add_library(dlu_gpu OBJECT)
target_include_directories(dlu_gpu PRIVATE . .. ../include)
target_compile_definitions(dlu_gpu PRIVATE _GNU_SOURCE)
set(system_libraries -pthread -ldl -lm)
if(DLU_HAS_CUDA)
  add_subdirectory(../kernels ../kernels)
  file(GLOB gpu_sources CONFIGURE_DEPENDS gpu/cuda/*.c)
  target_sources(dlu_gpu PRIVATE ${gpu_sources})
  target_include_directories(dlu_gpu SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS}
                                                    $<TARGET_PROPERTY:CUDA::cublas,INTERFACE_INCLUDE_DIRECTORIES>)
  cmake_path(GET CUDA_cublas_LIBRARY PARENT_PATH cublas_folder) # it is loaded at run time
  target_compile_definitions(dlu_gpu PRIVATE CUBLAS_FOLDER="${cublas_folder}")
  set(archives dlu_kernels CUDA::cudart_static)
  list(APPEND system_libraries -lstdc++ -lrt)
else()
  target_sources(dlu_gpu PRIVATE gpu/none.c)
  set(archives "")
endif()

if(BUILD_SHARED_LIBS)
  add_library(dlu SHARED)
  target_link_libraries(dlu PRIVATE dlu_core dlu_gpu ${archives})
  target_link_options(dlu PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/dlu.map)
  target_link_options(dlu PRIVATE LINKER:-z,nodelete) # so that it loads its BLAS only once
  set_target_properties(dlu PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
                                       LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/dlu.map)
else()
  # One object, with its own CUDA runtime, in which only the dlu_ names stay global, as in the shared library.
  # Its groups are dissolved, or the linker would discard those that the program has too. libcu++ has "unique"
  # symbols, which can be made local only once they are weak.
  target_compile_options(dlu_core PRIVATE -fno-lto)
  target_compile_options(dlu_gpu PRIVATE -fno-lto)
  list(TRANSFORM archives REPLACE ".+" "$<TARGET_FILE:\\0>")
  set(parts $<TARGET_OBJECTS:dlu_core> $<TARGET_OBJECTS:dlu_gpu> ${archives})
  add_custom_command(OUTPUT dlu.o DEPENDS dlu_core dlu_gpu ${parts} COMMAND_EXPAND_LISTS VERBATIM
                     COMMAND ${CMAKE_C_COMPILER} -r -nostdlib -Wl,--force-group-allocation -o dlu.o ${parts}
                     COMMAND ${CMAKE_OBJCOPY} --wildcard --weaken-symbol=_ZN4cuda* dlu.o
                     COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=dlu_* dlu.o)
  add_library(dlu STATIC dlu.o)
  set_target_properties(dlu PROPERTIES LINKER_LANGUAGE C)
  target_link_libraries(dlu INTERFACE ${system_libraries})
endif()
add_library(dlu::dlu ALIAS dlu)
target_include_directories(dlu PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                      $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

install(TARGETS dlu EXPORT dlu)
install(FILES ../include/dlu.h TYPE INCLUDE)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(dlu-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT dlu NAMESPACE dlu:: FILE dlu-config.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/dlu)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/dlu-config-version.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/dlu)

# Relative paths, since `cmake --install --prefix` may choose another place.
file(RELATIVE_PATH includedir_from_pc ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN system_libraries " " private_libraries)
configure_file(dlu.pc.in dlu.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/dlu.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
