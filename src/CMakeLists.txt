# All that stands above gpu.h. It has no CUDA include path, and the tests link it to their simulator.
add_library(dlu_core OBJECT api.c call.c cpu.c failure.c getrf.c getrs.c handle.c host_tuning.c memory.c plan.c tuning.c workspace.c)
target_include_directories(dlu_core PUBLIC . ../include)
target_compile_definitions(dlu_core PRIVATE DLU_VERSION_STRING="${PROJECT_VERSION}")
target_link_libraries(dlu_core PUBLIC PkgConfig::cpu_blas m)

add_library(dlu SHARED)
add_library(dlu::dlu ALIAS dlu)
target_link_libraries(dlu PRIVATE dlu_core)
target_include_directories(dlu PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                      $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_options(dlu PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/dlu.map)
set_target_properties(dlu PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
                                     LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/dlu.map)

if(DLU_HAS_CUDA)
  add_subdirectory(../kernels ../kernels)
  target_sources(dlu PRIVATE cuda/device.c cuda/operations.c cuda/product.c)
  target_link_libraries(dlu PRIVATE dlu_kernels CUDA::cublas CUDA::cudart_static ${CMAKE_DL_LIBS})
  set_property(TARGET dlu APPEND PROPERTY INSTALL_RPATH ${CUDAToolkit_LIBRARY_DIR}) # for cuBLAS
else()
  target_sources(dlu PRIVATE no_gpu.c)
endif()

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
