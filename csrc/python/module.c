/* nexttan._core: the method tables of the files beside this one, in one module. */
#include "binding.h"

int nt_import_numpy(void);

extern PyMethodDef nt_atlas_methods[], nt_baking_methods[], nt_codec_methods[], nt_fbx_methods[],
    nt_field_methods[], nt_fit_methods[], nt_mapping_methods[], nt_mesh_methods[],
    nt_meshopt_methods[], nt_normal_map_methods[], nt_obj_methods[], nt_pages_methods[],
    nt_patch_methods[], nt_plan_methods[], nt_runtime_methods[], nt_texture_methods[],
    nt_transform_methods[];

static PyMethodDef *const tables[] = {
    nt_atlas_methods,     nt_baking_methods,     nt_codec_methods,   nt_fbx_methods,
    nt_field_methods,     nt_fit_methods,        nt_mapping_methods, nt_mesh_methods,
    nt_meshopt_methods,   nt_normal_map_methods, nt_obj_methods,     nt_pages_methods,
    nt_patch_methods,     nt_plan_methods,       nt_runtime_methods, nt_texture_methods,
    nt_transform_methods,
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "nexttan._core", .m_size = -1};

PyMODINIT_FUNC PyInit__core(void)
{
    PyObject *module = nt_import_numpy() < 0 ? NULL : PyModule_Create(&definition);
    for (size_t i = 0; module != NULL && i < sizeof tables / sizeof *tables; i++)
        if (PyModule_AddFunctions(module, tables[i]) < 0)
            Py_CLEAR(module);
    return module;
}
