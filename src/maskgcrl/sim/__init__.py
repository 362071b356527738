"""MuJoCo scenes, cameras and Gymnasium environments."""
