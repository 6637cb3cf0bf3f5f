"""Touch sensing and object recognition for resistive pressure matrices."""
