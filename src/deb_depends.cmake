# cpack runs this, to name the versions of libc and libstdc++ that the binaries need. CPack's own SHLIBDEPS would
# add PETSc, which a program that loads the plug-in has already.
if(CPACK_GENERATOR STREQUAL DEB)
  set(folder ${CPACK_DLU_BUILD}/shlibdeps)
  file(WRITE ${folder}/debian/control "")
  file(GLOB binaries ${CPACK_DLU_BUILD}/src/libdlu*.so ${CPACK_DLU_BUILD}/dlu-info)
  execute_process(COMMAND dpkg-shlibdeps -O --ignore-missing-info --warnings=0 ${binaries} WORKING_DIRECTORY ${folder}
                  OUTPUT_VARIABLE linked OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_VARIABLE remarks RESULT_VARIABLE failure)
  if(failure)
    message(FATAL_ERROR "The .deb needs dpkg-shlibdeps, from dpkg-dev; `-G TGZ` does not. ${failure}\n${remarks}")
  endif()
  string(REPLACE "shlibs:Depends=" "" linked "${linked}")
  string(JOIN ", " CPACK_DEBIAN_PACKAGE_DEPENDS ${linked} ${CPACK_DEBIAN_PACKAGE_DEPENDS})
endif()
