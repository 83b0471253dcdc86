// Imports a model with Assimp, processed as prismc does it, and prints its facts in the words of `prismc inspect`.
// Usage: assimp-facts FILE [SECONDS]; with a time, the bounds are those of the first clip's pose.

#include <assimp/Importer.hpp>
#include <assimp/postprocess.h>
#include <assimp/scene.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <set>
#include <string>
#include <vector>

template <class Key> auto sample(const Key* keys, unsigned count, double ticks) {
    const Key* to = std::find_if(keys, keys + count - 1, [&](const Key& key) { return key.mTime > ticks; });
    const Key* from = to == keys ? to : to - 1;
    double share = to == from ? 0 : std::min(1.0, (ticks - from->mTime) / (to->mTime - from->mTime));
    auto value = from->mValue;
    Assimp::Interpolator<decltype(value)>()(value, from->mValue, to->mValue, share);
    return value;
}

struct Facts {
    const aiScene* scene;
    const aiAnimation* clip;
    double seconds;
    std::map<std::string, aiMatrix4x4> by_name;
    std::vector<std::pair<const aiMesh*, aiMatrix4x4>> instances;

    void place(const aiNode* node, aiMatrix4x4 parent) {
        aiMatrix4x4 local = node->mTransformation;
        for (unsigned i = 0; clip && i < clip->mNumChannels; i++) {
            const aiNodeAnim* channel = clip->mChannels[i];
            double ticks = seconds * clip->mTicksPerSecond;
            if (channel->mNodeName == node->mName)
                local = aiMatrix4x4(sample(channel->mScalingKeys, channel->mNumScalingKeys, ticks),
                                    sample(channel->mRotationKeys, channel->mNumRotationKeys, ticks).Normalize(),
                                    sample(channel->mPositionKeys, channel->mNumPositionKeys, ticks));
        }
        aiMatrix4x4 world = by_name[node->mName.C_Str()] = parent * local;
        for (unsigned i = 0; i < node->mNumMeshes; i++) instances.emplace_back(scene->mMeshes[node->mMeshes[i]], world);
        for (unsigned i = 0; i < node->mNumChildren; i++) place(node->mChildren[i], world);
    }

    std::vector<aiVector3D> positions(const aiMesh* mesh, const aiMatrix4x4& world) {
        std::vector<aiVector3D> sums(mesh->mNumVertices);
        std::vector<float> weights(mesh->mNumVertices);
        for (unsigned b = 0; b < mesh->mNumBones; b++) {
            const aiBone* bone = mesh->mBones[b];
            aiMatrix4x4 skin = by_name[bone->mName.C_Str()] * bone->mOffsetMatrix;
            for (unsigned i = 0; i < bone->mNumWeights; i++) {
                auto [vertex, weight] = bone->mWeights[i];
                sums[vertex] += skin * mesh->mVertices[vertex] * weight;
                weights[vertex] += weight;
            }
        }
        for (unsigned i = 0; i < mesh->mNumVertices; i++)
            sums[i] = weights[i] > 0 ? sums[i] / weights[i] : world * mesh->mVertices[i];
        return sums;
    }

    void print() {
        size_t triangles = 0;
        std::set<std::string> bones;
        aiVector3D low(INFINITY), high(-INFINITY);
        for (auto& [mesh, world] : instances) {
            std::vector<aiVector3D> placed = positions(mesh, world);
            for (unsigned b = 0; b < mesh->mNumBones; b++) bones.insert(mesh->mBones[b]->mName.C_Str());
            for (const aiFace* face = mesh->mFaces; face < mesh->mFaces + mesh->mNumFaces; face++) {
                if (face->mNumIndices != 3) continue;
                triangles++;
                for (unsigned i = 0; i < 9; i++) {
                    float value = placed[face->mIndices[i / 3]][i % 3];
                    low[i % 3] = std::min(low[i % 3], value);
                    high[i % 3] = std::max(high[i % 3], value);
                }
            }
        }
        printf("  triangles: %zu\n  bones: %zu\n", triangles, bones.size());
        if (triangles) printf("  bounds: %.9g %.9g %.9g to %.9g %.9g %.9g\n", low.x, low.y, low.z, high.x, high.y, high.z);
        for (unsigned i = 0; i < scene->mNumAnimations; i++) {
            const aiAnimation* each = scene->mAnimations[i];
            printf("    \"%s\": %.9g s,\n", each->mName.C_Str(), each->mDuration / each->mTicksPerSecond);
        }
    }
};

int main(int count, char** arguments) {
    if (count < 2) return fputs("usage: assimp-facts FILE [SECONDS]\n", stderr), 2;
    Assimp::Importer importer;
    const aiScene* scene = importer.ReadFile(
        arguments[1], aiProcess_Triangulate | aiProcess_GenSmoothNormals | aiProcess_CalcTangentSpace |
                          aiProcess_JoinIdenticalVertices | aiProcess_OptimizeMeshes | aiProcess_FlipUVs);
    if (!scene || !scene->mRootNode) return fprintf(stderr, "%s\n", importer.GetErrorString()), 1;
    bool is_posed = count > 2 && scene->mNumAnimations;
    Facts facts{scene, is_posed ? scene->mAnimations[0] : nullptr, is_posed ? atof(arguments[2]) : 0, {}, {}};
    facts.place(scene->mRootNode, aiMatrix4x4());
    facts.print();
}
