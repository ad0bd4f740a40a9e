"""Things to put in a scene. Each is about one unit tall, and stands on its sheet’s origin."""
