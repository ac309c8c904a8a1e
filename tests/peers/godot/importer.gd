## Loads a glTF file with what Godot's editor would add when importing it:
## mesh LODs, shadow meshes, mipmaps, and an occluder baked from the meshes that are marked as such.
extends RefCounted

## The editor's default, in degrees.
const NORMAL_MERGE_ANGLE: float = 20.0


## Returns null if the file cannot be read.
static func load_scene(file: String) -> Node:
	var document: GLTFDocument = GLTFDocument.new()
	var state: GLTFState = GLTFState.new()
	if document.append_from_file(file, state) != OK:
		return null
	for mesh: GLTFMesh in state.get_meshes():
		mesh.mesh.generate_lods(NORMAL_MERGE_ANGLE, 0.0, [])
		add_shadow_mesh(mesh.mesh)
	for texture: ImageTexture in state.get_images():
		var image: Image = texture.get_image()
		image.generate_mipmaps()
		texture.set_image(image)
	for material: BaseMaterial3D in state.get_materials():
		material.texture_filter = BaseMaterial3D.TEXTURE_FILTER_LINEAR_WITH_MIPMAPS_ANISOTROPIC
	var scene: Node = document.generate_scene(state)
	scene.add_child(bake_occluder(scene))
	return scene


## Depth passes draw this copy, which has positions alone, with those at one place joined.
static func add_shadow_mesh(mesh: ImporterMesh) -> void:
	var shadow: ArrayMesh = ArrayMesh.new()
	for surface: int in mesh.get_surface_count():
		var source: Array = mesh.get_surface_arrays(surface)
		if source[Mesh.ARRAY_BONES] != null or source[Mesh.ARRAY_INDEX] == null:
			return
		var numbers: Dictionary[Vector3, int] = {}
		var joined: PackedInt32Array = []
		for position: Vector3 in source[Mesh.ARRAY_VERTEX]:
			joined.append(numbers.get_or_add(position, numbers.size()))
		var arrays: Array = []
		arrays.resize(Mesh.ARRAY_MAX)
		arrays[Mesh.ARRAY_VERTEX] = PackedVector3Array(numbers.keys())
		arrays[Mesh.ARRAY_INDEX] = renumbered(source[Mesh.ARRAY_INDEX], joined)
		var lods: Dictionary = {}
		for lod: int in mesh.get_surface_lod_count(surface):
			var indices: PackedInt32Array = mesh.get_surface_lod_indices(surface, lod)
			lods[mesh.get_surface_lod_size(surface, lod)] = renumbered(indices, joined)
		# The depth prepass must round positions as the colour pass does.
		var flags: int = mesh.get_surface_format(surface) & Mesh.ARRAY_FLAG_COMPRESS_ATTRIBUTES
		shadow.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays, [], lods, flags)
	mesh.get_mesh().shadow_mesh = shadow


static func renumbered(indices: PackedInt32Array, numbers: PackedInt32Array) -> PackedInt32Array:
	var result: PackedInt32Array = []
	for index: int in indices:
		result.append(numbers[index])
	return result


## The marked meshes are roots of the scene, so their own transforms place them in the world.
static func bake_occluder(scene: Node) -> OccluderInstance3D:
	var vertices: PackedVector3Array = []
	var indices: PackedInt32Array = []
	for node: MeshInstance3D in scene.find_children("occluder*", "MeshInstance3D", true, false):
		var arrays: Array = node.mesh.surface_get_arrays(0)
		var positions: PackedVector3Array = arrays[Mesh.ARRAY_VERTEX]
		for index: int in arrays[Mesh.ARRAY_INDEX]:
			indices.append(vertices.size() + index)
		vertices.append_array(node.transform * positions)
	var instance: OccluderInstance3D = OccluderInstance3D.new()
	if not indices.is_empty():
		var occluder: ArrayOccluder3D = ArrayOccluder3D.new()
		occluder.set_arrays(vertices, indices)
		instance.occluder = occluder
	return instance
