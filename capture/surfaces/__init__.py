"""What a picture lies on. Only a surface knows units, distance, blur, areas and shapes."""
