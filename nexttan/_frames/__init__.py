"""What a map means on a mesh: the engine table, surfaces, and evidence for a frame."""
