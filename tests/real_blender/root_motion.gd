# Run by Godot 3. Plays each clip of the imported scene as a game would, and prints its root motion.
extends SceneTree


func _initialize():
	var model = load("res://" + OS.get_environment("MODEL")).instance()
	root.add_child(model)
	yield(self, "idle_frame")
	var player = model.find_node("AnimationPlayer", true, false)
	var clips = {}
	for name in player.get_animation_list():
		clips[name] = play(model, player, name)
	print("CLIPS ", to_json(clips))
	quit()


func play(model, player, name):
	var clip = player.get_animation(name)
	var tree = AnimationTree.new()
	tree.tree_root = AnimationNodeAnimation.new()
	tree.tree_root.animation = name
	tree.process_mode = AnimationTree.ANIMATION_PROCESS_MANUAL
	model.add_child(tree)
	tree.anim_player = tree.get_path_to(player)
	for track in clip.get_track_count():
		if clip.track_get_path(track).get_concatenated_subnames() == "root":
			tree.root_motion_track = clip.track_get_path(track)
	tree.active = true
	tree.advance(0)
	var travel = Vector3()
	var turn = Basis()
	for _step in int(ceil(clip.length * 60)) + 2:
		tree.advance(1.0 / 60)
		travel += tree.get_root_motion_transform().origin
		turn *= tree.get_root_motion_transform().basis
	tree.free()
	return {
		"seconds": clip.length,
		"travel": [travel.x, travel.y, travel.z],
		"turn": rad2deg(atan2(turn.z.x, turn.z.z)),
		"up": turn.y.y,
	}
