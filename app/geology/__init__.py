"""What the geologist takes home: minerals, holes, intervals and composites."""
