#include "credentials.h"
#include "ndarray.h"
#include "request.h"

PyMODINIT_FUNC PyInit__core(void);

PyMODINIT_FUNC PyInit__core(void)
{
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "wordpiece._core"};
    PyMethodDef *const tables[] = {
        wp_py_model_functions, wp_py_hub_functions,   wp_py_input_functions, wp_py_list_functions,
        wp_py_array_functions, wp_py_qa_functions,    wp_py_job_functions,   wp_py_column_functions,
        wp_py_flat_functions,  wp_py_chunk_functions, wp_py_shard_functions, wp_py_entity_functions,
    };
    wp_py_credentials_init();
    PyObject *module = PyModule_Create(&definition);
    bool ok = module != NULL && wp_py_utf8_init() && wp_py_arrays_init() && wp_py_fields_init();
    for (size_t i = 0; ok && i < WP_COUNT_OF(tables); i++) {
        ok = PyModule_AddFunctions(module, tables[i]) == 0;
    }
    ok = ok && PyModule_AddStringConstant(module, "VERSION", wp_version()) == 0;
#ifdef Py_GIL_DISABLED // What calls share is constant, except for the idle workers in model.c.
    ok = ok && PyUnstable_Module_SetGIL(module, Py_MOD_GIL_NOT_USED) == 0;
#endif
    return wp_py_finish(module, ok);
}
