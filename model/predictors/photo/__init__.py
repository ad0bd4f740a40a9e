"""photo-plus: the shared salience on flat stills, where it is also learned."""
