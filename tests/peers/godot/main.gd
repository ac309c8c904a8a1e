## Godot's runner for `pact-bench`: draws a glTF file offscreen and prints its measurements.
## The arguments, the constants and the output are those of tests/bench/src/method.rs.
extends Node

const Importer: GDScript = preload("res://importer.gd")

const FRAME_RATE: float = 60.0
const PICTURE_TIME: float = 1.5
const SHADOW_DISTANCE: float = 100.0
const FIRST_CASCADE: float = 10.0
const EXPOSURE: float = 1.0 / (1.2 * 831.75)
const AMBIENT: float = 80.0
const BACKGROUND: float = 0.025
const FEWEST_FRAMES: int = 3
## Occluders and pipelines are built on other threads, so warming up lasts at least this long.
const SETTLING_USEC: int = 1_000_000
## Up to this many lights share Godot's default atlas.
const FEW_LIGHTS: int = 10

var view: SubViewport = SubViewport.new()
var players: Array[Node] = []


func _ready() -> void:
	var words: PackedStringArray = OS.get_cmdline_user_args()
	var scene: Node = Importer.load_scene(words[0]) if words.size() == 8 else null
	if scene == null:
		printerr("expected SCENE MODE WIDTH HEIGHT WARM_UP FRAMES SECONDS PICTURE, and a glTF file")
		get_tree().quit(2)
		return
	set_up_view(Vector2i(int(words[2]), int(words[3])), words[1] == "defaults")
	set_up_lights(scene, words[1] != "no-shadows")
	view.add_child(scene)
	var camera: Camera3D = scene.find_children("*", "Camera3D", true, false)[0]
	camera.make_current()
	start_players(scene)

	await warm_up(int(words[4]))
	var samples: Dictionary = await measure(int(words[5]), float(words[6]))
	for _frame: int in FEWEST_FRAMES:
		await show_time(PICTURE_TIME)
	view.get_texture().get_image().save_png(words[7])
	print(RenderingServer.get_video_adapter_name(), "\n", JSON.stringify(samples))
	get_tree().quit()


func set_up_view(size: Vector2i, effects: bool) -> void:
	view.size = size
	view.own_world_3d = true
	view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	view.use_occlusion_culling = true
	view.anisotropic_filtering_level = Viewport.ANISOTROPY_8X
	var world: WorldEnvironment = WorldEnvironment.new()
	world.environment = Environment.new()
	world.environment.background_mode = Environment.BG_COLOR
	world.environment.background_color = Color(BACKGROUND, BACKGROUND, BACKGROUND).linear_to_srgb()
	world.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	world.environment.ambient_light_color = Color.WHITE
	world.environment.ambient_light_energy = AMBIENT * EXPOSURE
	if effects:
		var soft: RenderingServer.ShadowQuality = RenderingServer.SHADOW_QUALITY_SOFT_LOW
		RenderingServer.directional_soft_shadow_filter_set_quality(soft)
		RenderingServer.positional_soft_shadow_filter_set_quality(soft)
		world.environment.ssao_enabled = true
		view.screen_space_aa = Viewport.SCREEN_SPACE_AA_FXAA
	view.add_child(world)
	add_child(view)
	RenderingServer.viewport_set_measure_render_time(view.get_viewport_rid(), true)


func set_up_lights(scene: Node, shadows: bool) -> void:
	var lights: Array[Node] = scene.find_children("*", "Light3D", true, false)
	for light: Light3D in lights:
		light.shadow_enabled = shadows
		light.light_energy *= EXPOSURE / PI
		if light is DirectionalLight3D:
			var first: float = FIRST_CASCADE / SHADOW_DISTANCE
			light.directional_shadow_max_distance = SHADOW_DISTANCE
			light.directional_shadow_split_1 = first
			light.directional_shadow_split_2 = pow(first, 2.0 / 3.0)
			light.directional_shadow_split_3 = pow(first, 1.0 / 3.0)
		elif light is OmniLight3D:
			light.omni_attenuation = 2.0
		else:
			light.spot_attenuation = 2.0
	set_up_atlas(lights.size())


## The smallest atlas in which every light finds tiles of 512² or more.
## Godot gives the larger tiles to the lights that cover most of the picture.
func set_up_atlas(lights: int) -> void:
	var quadrants: Array[Viewport.PositionalShadowAtlasQuadrantSubdiv] = [
		Viewport.SHADOW_ATLAS_QUADRANT_SUBDIV_4,
		Viewport.SHADOW_ATLAS_QUADRANT_SUBDIV_4,
		Viewport.SHADOW_ATLAS_QUADRANT_SUBDIV_4,
		Viewport.SHADOW_ATLAS_QUADRANT_SUBDIV_16,
	]
	view.positional_shadow_atlas_size = 4096
	if lights > FEW_LIGHTS:
		view.positional_shadow_atlas_size = 8192
		quadrants = [
			Viewport.SHADOW_ATLAS_QUADRANT_SUBDIV_16,
			Viewport.SHADOW_ATLAS_QUADRANT_SUBDIV_16,
			Viewport.SHADOW_ATLAS_QUADRANT_SUBDIV_64,
			Viewport.SHADOW_ATLAS_QUADRANT_SUBDIV_64,
		]
	for quadrant: int in quadrants.size():
		view.set_positional_shadow_atlas_quadrant_subdiv(quadrant, quadrants[quadrant])


func start_players(scene: Node) -> void:
	players = scene.find_children("*", "AnimationPlayer", true, false)
	for player: AnimationPlayer in players:
		var clip: String = player.get_animation_list()[0]
		player.get_animation(clip).loop_mode = Animation.LOOP_LINEAR
		player.callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_MANUAL
		player.play(clip)


func show_time(seconds: float) -> void:
	for player: AnimationPlayer in players:
		player.seek(fmod(seconds, player.current_animation_length), true)
	await RenderingServer.frame_post_draw


func warm_up(frames: int) -> void:
	var began: int = Time.get_ticks_usec()
	var drawn: int = 0
	while drawn < frames or Time.get_ticks_usec() - began < SETTLING_USEC:
		await show_time(drawn / FRAME_RATE)
		drawn += 1


func measure(frames: int, seconds: float) -> Dictionary:
	var frame_ms: Array[float] = []
	var gpu_ms: Array[float] = []
	var began: int = Time.get_ticks_usec()
	var before: int = began
	while (
		frame_ms.size() < FEWEST_FRAMES
		or (frame_ms.size() < frames and before - began < seconds * 1e6)
	):
		await show_time(frame_ms.size() / FRAME_RATE)
		var now: int = Time.get_ticks_usec()
		frame_ms.append((now - before) / 1e3)
		gpu_ms.append(
			RenderingServer.viewport_get_measured_render_time_gpu(view.get_viewport_rid())
		)
		before = now
	var bytes: float = Performance.get_monitor(Performance.RENDER_VIDEO_MEM_USED)
	return {"frame_ms": frame_ms, "gpu_ms": gpu_ms, "gpu_mib": [bytes / (1 << 20)]}
