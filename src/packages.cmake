set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME libdlu)
set(CPACK_PACKAGE_CONTACT "The libdlu authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
if(BLA_VENDOR STREQUAL OpenBLAS)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libopenblas0 (>= 0.3.21)") # the oldest that libdlu has been tested with
endif()
if(DLU_HAS_CUDA) # cuBLAS need not come from a package. NVIDIA and Debian name theirs differently.
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS
      "libcublas-${CUDAToolkit_VERSION_MAJOR}-${CUDAToolkit_VERSION_MINOR} | libcublas${CUDAToolkit_VERSION_MAJOR}")
endif()
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/deb_depends.cmake)
set(CPACK_DLU_BUILD ${PROJECT_BINARY_DIR})
include(CPack)
