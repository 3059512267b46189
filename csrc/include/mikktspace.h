/* MikkTSpace's callback interface, served by nexttan. The names and the layout are those that
 * Morten Mikkelsen's library documents, so a program written for it compiles and links unchanged.
 *
 * Faces of three or four corners get his results to the bit, and other faces are skipped. Callbacks
 * run on the calling thread only. docs/c-library.md lists the few differences. */
#ifndef NEXTTAN_MIKKTSPACE_H
#define NEXTTAN_MIKKTSPACE_H

#include "nexttan.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef int tbool;
typedef struct SMikkTSpaceContext SMikkTSpaceContext;

/* `face` and `corner` count from 0, and `corner` within its face. */
typedef struct {
    int (*m_getNumFaces)(const SMikkTSpaceContext *context);
    int (*m_getNumVerticesOfFace)(const SMikkTSpaceContext *context, int face);

    /* They fill xyz[3] or uv[2]. */
    void (*m_getPosition)(const SMikkTSpaceContext *context, float xyz[], int face, int corner);
    void (*m_getNormal)(const SMikkTSpaceContext *context, float xyz[], int face, int corner);
    void (*m_getTexCoord)(const SMikkTSpaceContext *context, float uv[], int face, int corner);

    /* Either may be NULL. The first is all that a normal map needs, and is faster alone. */
    void (*m_setTSpaceBasic)(const SMikkTSpaceContext *context, const float tangent[], float sign,
                             int face, int corner);
    void (*m_setTSpace)(const SMikkTSpaceContext *context, const float tangent[],
                        const float bitangent[], float magnitude_s, float magnitude_t,
                        tbool sign_is_positive, int face, int corner);
} SMikkTSpaceInterface;

struct SMikkTSpaceContext {
    SMikkTSpaceInterface *m_pInterface;
    void *m_pUserData; /* for the callbacks alone */
};

/* Triangles whose directions differ by `split_degrees` or more are not averaged. It returns 0, and
 * sets nothing, if a getter is NULL, there is no triangle or quad, or memory runs out. */
NEXTTAN_API tbool genTangSpace(const SMikkTSpaceContext *context, float split_degrees);

/* With 180 degrees, as bakers and engines use it. */
NEXTTAN_API tbool genTangSpaceDefault(const SMikkTSpaceContext *context);

#ifdef __cplusplus
}
#endif

#endif
