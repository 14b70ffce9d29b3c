# Tests of what a user gets: from `cmake --install`, from each of CPack's packages, and from FetchContent.
set(here ${CMAKE_CURRENT_LIST_DIR})
set(build_and_run ${CMAKE_CTEST_COMMAND} --build-generator ${CMAKE_GENERATOR} --build-and-test)
set(same_compiler -DCMAKE_C_COMPILER=${CMAKE_C_COMPILER} -DCMAKE_C_FLAGS=${CMAKE_C_FLAGS}
                  -DCMAKE_Fortran_COMPILER=${CMAKE_Fortran_COMPILER})
if(NOT BUILD_SHARED_LIBS)
  set(static --static)
endif()

function(add_test_of source name)
  add_test(NAME ${source}_${name} COMMAND ${ARGN})
  set_tests_properties(${source}_${name} PROPERTIES FIXTURES_REQUIRED ${source})
endfunction()

# The command puts libdlu under `prefix`, and programs are then built against that.
function(check_source source prefix)
  set(libdir ${prefix}/${CMAKE_INSTALL_LIBDIR})
  add_test(NAME ${source} COMMAND ${ARGN})
  set_tests_properties(${source} PROPERTIES FIXTURES_SETUP ${source} RESOURCE_LOCK install)

  add_test_of(${source} find_package ${build_and_run} ${here} ${source}_find_package
              --build-options -DCMAKE_PREFIX_PATH=${prefix} ${same_compiler} --test-command solve)
  add_test_of(${source} pkg_config env PKG_CONFIG_PATH=${libdir}/pkgconfig LD_LIBRARY_PATH=${libdir}
              sh -c "${CMAKE_C_COMPILER} ${CMAKE_C_FLAGS} '${here}/../solve.c' '${here}/own_names.c' \
                     -o ${source}_pkg_config $(${PKG_CONFIG_EXECUTABLE} ${static} --cflags --libs dlu) && \
                     ./${source}_pkg_config")
  add_test_of(${source} info env CUDA_VISIBLE_DEVICES= ${prefix}/${CMAKE_INSTALL_BINDIR}/dlu-info 100)
  if(TARGET dlu_lapack)
    add_test_of(${source} drop_in env DLU_LOG=1 DLU_MODE=cpu LD_PRELOAD=${libdir}/libdlu_lapack.so
                $<TARGET_FILE:lapack_user>)
    set_tests_properties(${source}_drop_in PROPERTIES PASS_REGULAR_EXPRESSION "path=cpu info=0 .*x = 1, y = 2\n")
  endif()
endfunction()

set(out ${CMAKE_CURRENT_BINARY_DIR})
set(pack "${CMAKE_CPACK_COMMAND} --config '${PROJECT_BINARY_DIR}/CPackConfig.cmake'")
check_source(installed ${out}/prefix sh -c "rm -rf prefix && \
                                            ${CMAKE_COMMAND} --install '${PROJECT_BINARY_DIR}' --prefix prefix")
check_source(tarball ${out}/tgz sh -c "rm -rf tgz && ${pack} -G TGZ -B '${out}/tgz' && \
                                       tar -xf tgz/*.tar.gz -C tgz --strip-components=1")
find_program(DLU_DPKG_DEB dpkg-deb)
if(DLU_DPKG_DEB)
  check_source(deb ${out}/deb/usr sh -c "rm -rf deb && ${pack} -G DEB -B '${out}/deb' && \
                                         ${DLU_DPKG_DEB} --extract deb/*.deb deb")
  add_test_of(deb versions sh -c "${DLU_DPKG_DEB} --field deb/*.deb Depends")
  set_tests_properties(deb_versions PROPERTIES PASS_REGULAR_EXPRESSION "libc6 \\(>= " FAIL_REGULAR_EXPRESSION petsc)
endif()

set(libdir ${out}/prefix/${CMAKE_INSTALL_LIBDIR})
set(includedir ${out}/prefix/${CMAKE_INSTALL_INCLUDEDIR})
set(exports ${CMAKE_NM} --extern-only --defined-only --format=just-symbols)
if(BUILD_SHARED_LIBS)
  add_test_of(installed exports ${exports} --dynamic ${libdir}/libdlu.so)
  add_test_of(installed drop_in_exports ${exports} --dynamic ${libdir}/libdlu_lapack.so)
  set_tests_properties(installed_drop_in_exports PROPERTIES
                       PASS_REGULAR_EXPRESSION "^((scipy_)?[sdcz]ge(trf|trs|tri|sv)_(64_)?\n)+$")
else()
  add_test_of(installed exports ${exports} ${libdir}/libdlu.a)
endif()
set_tests_properties(installed_exports PROPERTIES PASS_REGULAR_EXPRESSION "^(\ndlu.o:\n)?(dlu_[a-z0-9_]+\n)+$")

set(check_header ${CMAKE_C_COMPILER} -fsyntax-only -Wall -Wextra -Wpedantic -Werror -I${includedir})
add_test_of(installed header_c99 ${check_header} -std=c99 ${here}/header.c)
add_test_of(installed header_cxx11 ${check_header} -x c++ -std=c++11 ${here}/header.c)
if(TARGET dlu_fortran)
  add_test_of(installed fortran_source env PKG_CONFIG_PATH=${libdir}/pkgconfig LD_LIBRARY_PATH=${libdir}
              sh -c "mkdir -p from_source && cd from_source && \
              ${CMAKE_Fortran_COMPILER} -c '${includedir}/dlu.f90' && \
              ${CMAKE_Fortran_COMPILER} '${here}/../solve.f90' dlu.o \
                                        $(${PKG_CONFIG_EXECUTABLE} ${static} --libs dlu) && ./a.out")
endif()

# This clones the latest commit. Its kernels are not compiled again, and it must add no tests or benchmarks.
if(EXISTS ${PROJECT_SOURCE_DIR}/.git)
  add_test(NAME fetch_content COMMAND sh -c "rm -rf fetched && \
           ${CMAKE_COMMAND} -S '${here}/../fetched' -B fetched -DDLU_CUDA=OFF '-DDLU_URL=file://${PROJECT_SOURCE_DIR}' \
                            -DDLU_TAG=$(git -C '${PROJECT_SOURCE_DIR}' rev-parse HEAD) && \
           ${CMAKE_COMMAND} --build fetched && fetched/solve && test -f fetched/_deps/dlu-build/src/libdlu.so && \
           ! ls fetched/_deps/dlu-build | grep -E 'tests|bench|docs'")
endif()
