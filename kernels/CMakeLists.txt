add_library(dlu_kernels STATIC inspect.cu panel.cu permute.cu substitute_few.cu substitute_many.cu swap.cu tall_panel.cu thin_product.cu transpose.cu)
target_include_directories(dlu_kernels PRIVATE ../include)
set_target_properties(dlu_kernels PROPERTIES CUDA_STANDARD 17 CUDA_VISIBILITY_PRESET hidden)
