"""Animation between two figures, which interpolates the position of each node."""

from PySide6.QtGui import QPainter

from smviz.drawing.figure import Figure
from smviz.drawing.palette import Theme
from smviz.qt.canvas.canvas_view import Camera
from smviz.qt.canvas.image_cache import AnimatedFigure
from smviz.viewmodels.frame import FigureTransition


class FigureAnimation:
    def __init__(
        self,
        figures: tuple[Figure, Figure],
        cameras: tuple[Camera, Camera],
        transition: FigureTransition,
        theme: Theme,
        pixel_ratio: float,
    ) -> None:
        self.camera = cameras[0]
        """The camera at the start of the animation."""
        self.old_figure, self.new_figure = (
            AnimatedFigure(figure, theme, camera.zoom * pixel_ratio)
            for figure, camera in zip(figures, cameras, strict=True)
        )
        old_boxes, new_boxes = (figure.layout.boxes for figure in figures)
        self.outgoing_offsets = {
            key: new_boxes[destination].centre - old_boxes[key].centre
            for key, destination in transition.destinations.items()
            if key in old_boxes and destination in new_boxes
        }
        self.incoming_offsets = {
            key: old_boxes[origin].centre - box.centre
            for key, box in new_boxes.items()
            if (origin := key if key in old_boxes else transition.origins.get(key, -1)) in old_boxes
        }

    def interpolate_camera(self, t: float, end: Camera) -> Camera:
        centre, zoom = self.camera
        return Camera(centre + t * (end.centre - centre), zoom + t * (end.zoom - zoom))

    def paint_frame(self, painter: QPainter, t: float, figure: Figure) -> None:
        """Paint the frame at time `t`, from 0 to 1.

        Nodes stay opaque while they move; only arrows fade. `figure` is the end figure, whose
        highlights may have changed since the start.
        """
        if figure is not self.new_figure.source:
            self.new_figure = AnimatedFigure(figure, self.new_figure.theme, self.new_figure.scale)
        outgoing = {key: t * offset for key, offset in self.outgoing_offsets.items()}
        incoming = {key: (1 - t) * offset for key, offset in self.incoming_offsets.items()}
        for paint, offsets, opacity in (
            (
                self.old_figure.paint_connections,
                outgoing,
                (1 - 2 * t) * self.old_figure.stretches_arrows,
            ),
            (
                self.new_figure.paint_connections,
                incoming,
                (2 * t - 1) * self.new_figure.stretches_arrows,
            ),
            (self.new_figure.paint_nodes, incoming, 3 * t),
            (self.old_figure.paint_nodes, outgoing, 5 - 5 * t),
        ):
            if opacity > 0:
                painter.setOpacity(min(opacity, 1))
                paint(painter, offsets)
