# Tests of what a user gets from `cmake --install`.
set(here ${CMAKE_CURRENT_LIST_DIR})
set(prefix ${CMAKE_CURRENT_BINARY_DIR}/prefix)
set(libdir ${prefix}/${CMAKE_INSTALL_LIBDIR})

add_test(NAME install COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --prefix ${prefix})
set_tests_properties(install PROPERTIES FIXTURES_SETUP installed)

function(add_installed_test name)
  add_test(NAME installed_${name} COMMAND ${ARGN})
  set_tests_properties(installed_${name} PROPERTIES FIXTURES_REQUIRED installed)
endfunction()

add_installed_test(exports ${CMAKE_NM} --dynamic --defined-only --format=just-symbols ${libdir}/libdlu.so)
set_tests_properties(installed_exports PROPERTIES PASS_REGULAR_EXPRESSION "^(dlu_[a-z0-9_]+\n)+$")

add_installed_test(find_package ${CMAKE_CTEST_COMMAND} --build-and-test ${here} with_find_package
                   --build-generator ${CMAKE_GENERATOR}
                   --build-options -DCMAKE_PREFIX_PATH=${prefix} -DCMAKE_C_COMPILER=${CMAKE_C_COMPILER}
                                   -DCMAKE_C_FLAGS=${CMAKE_C_FLAGS}
                   --test-command solve)

add_installed_test(pkg_config sh -c "${CMAKE_C_COMPILER} ${CMAKE_C_FLAGS} '${here}/../solve.c' -o with_pkg_config \
                   $(${PKG_CONFIG_EXECUTABLE} --cflags --libs dlu) && ./with_pkg_config")
set_tests_properties(installed_pkg_config PROPERTIES
                     ENVIRONMENT "PKG_CONFIG_PATH=${libdir}/pkgconfig;LD_LIBRARY_PATH=${libdir}")

set(check_header ${CMAKE_C_COMPILER} -fsyntax-only -Wall -Wextra -Wpedantic -Werror
                 -I${prefix}/${CMAKE_INSTALL_INCLUDEDIR})
add_installed_test(header_c99 ${check_header} -std=c99 ${here}/header.c)
add_installed_test(header_cxx11 ${check_header} -x c++ -std=c++11 ${here}/header.c)
